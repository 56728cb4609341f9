#include <stdio.h>
#define SIZE 256

typedef struct { int cell; int turn; } State;

State buf[SIZE];
int head = 0, tail = 0;
int warp[101];
char used[101];

void push(int cell, int turn) {
    buf[tail].cell = cell;
    buf[tail].turn = turn;
    tail = (tail + 1) % SIZE;
}

State pop(void) {
    State s = buf[head];
    head = (head + 1) % SIZE;
    return s;
}

int main(void) {
    int n, m, a, b;
    scanf("%d %d", &n, &m);
    n += m;
    while (n--) {
        scanf("%d %d", &a, &b);
        warp[a] = b;
    }
    push(1, 0);
    while (head != tail) {
        State now = pop();
        if (now.cell == 100) {
            printf("%d\n", now.turn);
            break;
        }
        for (int d = 6; d >= 1; d--) {
            int c = now.cell + d;
            if (c > 100) continue;
            if (warp[c] != 0) c = warp[c];
            if (used[c]) continue;
            used[c] = 1;
            push(c, now.turn + 1);
        }
    }
    return 0;
}
