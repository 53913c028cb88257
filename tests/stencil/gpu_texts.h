/* Stencil kernels as a GPU would get them, to compile where there is none. */
#pragma once

/* Calls `visit` with each one's text for the backend. It starts Yoke on the CPU. */
void visit_stencil_texts(const char *backend, void (*visit)(const char *name, const char *text));
