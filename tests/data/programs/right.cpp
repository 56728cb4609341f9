#include <iostream>
#include <queue>
using namespace std;

int jump[101], rolls[101];

int main() {
    int n, m;
    cin >> n >> m;
    for (int i = 0, start, end; i < n + m; i++) {
        cin >> start >> end;
        jump[start] = end;
    }
    queue<int> q;
    q.push(1);
    while (!q.empty()) {
        int cell = q.front();
        q.pop();
        if (cell == 100) break;
        for (int lands = cell + 1; lands <= cell + 6; lands++) {
            if (lands > 100) continue;
            int rests = jump[lands] ? jump[lands] : lands;
            if (rolls[rests]) continue;
            rolls[rests] = rolls[cell] + 1;
            q.push(rests);
        }
    }
    cout << rolls[100];
}
