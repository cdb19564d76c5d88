/* Four OpenMP threads compute inside one critical section. */
static volatile long total;

__attribute__((noinline)) static void add_to_total(void) {
#pragma omp critical
    for (int i = 0; i < 200000; i++) total += i;
}

int main(void) {
#pragma omp parallel for num_threads(4) schedule(dynamic)
    for (int i = 0; i < 10000; i++) add_to_total();
}
