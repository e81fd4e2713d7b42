// For STYLE in gnu and sysv:
// gcc -shared -fPIC -s -nostartfiles sample.c -o STYLE.elf
//   -Wl,--hash-style=STYLE,-soname,libsample.so,--default-symver,-rpath,'$ORIGIN',-z,lazy,-z,noseparate-code,-z,norelro
#include <stdio.h>

extern int optional(void) __attribute__((weak));

const int answer = 42;

int greet(void) { return optional ? optional() : puts("hello"); }
