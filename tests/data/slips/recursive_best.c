#include <stdio.h>
#include <string.h>

int sadari[107], baem[107];
int memo[107];

void dfs(int x, int depth)
{
	int i;
	if (x > 100)
		return;
	if (sadari[x])
		x = sadari[x];
	else if (baem[x])
		x = baem[x];
	if (memo[x] <= depth)
		return;
	memo[x] = depth;
	for (i = 6; i > 0; i--)
		dfs(x + i, depth + 1);
}

int main()
{
	int N, M, p, q, k;
	scanf("%d %d", &N, &M);
	for (k = 0; k < N; k++) {
		scanf("%d %d", &p, &q);
		sadari[p] = q;
	}
	for (k = 0; k < M; k++) {
		scanf("%d %d", &p, &q);
		baem[p] = q;
	}
	memset(memo, 0x3f, sizeof(memo));
	dfs(1, 0);
	printf("%d", memo[100]);
	return 0;
}
