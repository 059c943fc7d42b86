/* Work of a known length: loop TURNS runs two instructions for each turn. */
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words)
{
    unsigned long turns = count == 2 ? strtoul(words[1], NULL, 10) : 0;
    if (!turns) {
        fputs("usage: loop TURNS\n", stderr);
        return 2;
    }
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
    return EXIT_SUCCESS;
#elif defined(__powerpc64__)
    __asm__ volatile("1: addic. %0, %0, -1; bne 1b" : "+r"(turns) : : "cr0", "xer");
    return EXIT_SUCCESS;
#else
    fputs("loop: written only for arm64 and POWER\n", stderr);
    return EXIT_FAILURE;
#endif
}
