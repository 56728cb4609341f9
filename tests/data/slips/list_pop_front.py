def bfs(start):
    queue = [start]
    arr[start] = 0
    while len(queue) > 0:
        x = queue.pop(0)
        if x == 100:
            break
        for i in range(6):
            nx = x + i + 1
            if nx <= 100:
                if game[nx] > 0:
                    nx = game[nx]
                if arr[nx] == -1:
                    arr[nx] = arr[x] + 1
                    queue.append(nx)


N, M = map(int, input().split())
game = [0 for _ in range(101)]
arr = [-1 for _ in range(101)]
for _ in range(N):
    x, y = map(int, input().split())
    game[x] = y
for _ in range(M):
    u, v = map(int, input().split())
    game[u] = v
bfs(1)
print(arr[-1])
