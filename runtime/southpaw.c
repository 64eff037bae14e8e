/* Compiles southpaw.h as a library, for CMake and for other languages. */
#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"
