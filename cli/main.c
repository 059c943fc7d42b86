#include <stdio.h>

int main(void)
{
    return puts("countertop " PACKAGE_VERSION) < 0;
}
