#include <stdio.h>

int jump[101], rolls[101], queue[101] = {1};

int main(void) {
    int n, m, start, end, head = 0, tail = 1;
    scanf("%d %d", &n, &m);
    while (scanf("%d %d", &start, &end) == 2) jump[start] = end;
    while (head < tail) {
        int cell = queue[head++];
        for (int lands = cell + 1; lands <= cell + 6 && lands <= 100; lands++) {
            int rests = jump[lands] ? jump[lands] : lands;
            if (!rolls[rests]) rolls[queue[tail++] = rests] = rolls[cell] + 1;
        }
    }
    printf("%d\n", rolls[100]);
}
