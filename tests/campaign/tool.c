// planted.c in a tool that times itself. Usage: tool N STEPS IS-HIT. Prints the mean in
// nanoseconds.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void planted(float *x, float *y, unsigned *memory, int n, int steps, int is_hit);

enum { LAUNCHES = 16, MOST_ELEMENTS = 1 << 14 };

int main(int argc, char **argv) {
    static float x[MOST_ELEMENTS], y[MOST_ELEMENTS];
    unsigned memory = 0;
    struct timespec start, end;
    for (int launch = -1; launch < LAUNCHES; launch++) {
        if (launch == 0)
            clock_gettime(CLOCK_MONOTONIC, &start);
        planted(x, y, &memory, atoi(argv[1]), atoi(argv[2]), atoi(argv[3]));
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    double ns = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    printf("%f\n", ns / LAUNCHES);
    return 0;
}
