#include <iostream>
#include <queue>
#include <vector>
using namespace std;

struct Link { int start, end; };
struct Piece { int place, dice; };

vector<Link> links;
int check[110];

int follow(int p)
{
    for (size_t i = 0; i < links.size(); i++)
        if (links[i].start == p)
            return links[i].end;
    return p;
}

int main()
{
    int a, b;
    cin >> a >> b;
    links.resize(a + b);
    for (auto &l : links)
        cin >> l.start >> l.end;
    queue<Piece> line;
    line.push({1, 0});
    while (true)
    {
        Piece p = line.front();
        line.pop();
        if (p.place + 6 >= 100)
        {
            cout << p.dice + 1 << endl;
            return 0;
        }
        for (int k = 1; k < 7; k++)
        {
            int np = follow(p.place + k);
            if (check[np] == 0)
            {
                check[np] = 1;
                line.push({np, p.dice + 1});
            }
        }
    }
}
