/* A field's element that is a struct. */
#pragma once

struct pair {
    short now, before;
};
