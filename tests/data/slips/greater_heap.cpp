#include <cstdio>
#include <functional>
#include <queue>
#include <vector>
using namespace std;
typedef pair<int, int> pii;

vector<pii> adj[101];
bool forced[101];
int cost[101];

int main() {
    int n, m;
    scanf("%d %d", &n, &m);
    for (int e = 0; e < n + m; e++) {
        int x, y;
        scanf("%d %d", &x, &y);
        adj[x].push_back(pii(y, 0));
        forced[x] = true;
    }
    for (int i = 1; i <= 100; i++) {
        cost[i] = 987654321;
        if (forced[i]) continue;
        for (int j = 1; j <= 6 && i + j <= 100; j++)
            adj[i].push_back(pii(i + j, 1));
    }
    priority_queue<pii, vector<pii>, greater<pii> > pq;
    cost[1] = 0;
    pq.push(pii(0, 1));
    while (!pq.empty()) {
        pii t = pq.top();
        pq.pop();
        if (t.first > cost[t.second]) continue;
        for (pii w : adj[t.second]) {
            int nc = t.first + w.second;
            if (nc < cost[w.first]) {
                cost[w.first] = nc;
                pq.push(pii(nc, w.first));
            }
        }
    }
    printf("%d\n", cost[100]);
}
