#include <bits/stdc++.h>
using namespace std;
#define rep(i, a, b) for (int i = (a); i < (b); i++)

int main() {
    cin.tie(0)->sync_with_stdio(0);
    int n, m; cin >> n >> m;
    vector<int> go(101), dis(101, -1);
    iota(go.begin(), go.end(), 0);
    rep(i, 0, n + m) {
        int s; cin >> s;
        cin >> go[s];
    }
    deque<int> dq{1};
    dis[1] = 0;
    while (dq.size()) {
        int u = dq.front(); dq.pop_front();
        rep(k, 1, 7) {
            if (u + k > 100) break;
            int v = go[u + k];
            if (dis[v] >= 0) continue;
            dis[v] = dis[u] + 1;
            dq.push_back(v);
        }
    }
    cout << dis[100];
}
