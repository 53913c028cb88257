/* A header that a kernel includes in brackets. */
#pragma once

enum { FROM_A_HEADER = 11 };
