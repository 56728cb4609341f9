import collections

L, S = [int(t) for t in input().split()]
special = {}
for _ in range(L + S):
    head, tail = [int(t) for t in input().split()]
    special[head] = tail

graph = collections.defaultdict(list)
for i in range(1, 100):
    for j in range(i + 1, i + 7):
        if j > 100:
            break
        if j in special:
            graph[i].append(special[j])
        else:
            graph[i].append(j)

depth = {1: 0}
order = [1]
for node in order:
    for nb in graph[node]:
        if nb not in depth:
            depth[nb] = depth[node] + 1
            order.append(nb)
print(depth[100])
