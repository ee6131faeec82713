void twice(const float *x, float *y, int n);

void call(const float *x, float *y, int n) {
    twice(x, y, n);
}
