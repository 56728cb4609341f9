from heapq import heappop, heappush


def solve(board):
    last = board.cells
    jumps = board.jumps
    best = {1: 0}
    pq = [(0, 1)]
    while pq:
        used, at = heappop(pq)
        if at == last:
            return used
        if used > best[at]:
            continue
        reach = min(last, at + 6)
        for spot in range(at + 1, reach + 1):
            if spot in jumps:
                spot = jumps[spot]
            if spot not in best or used + 1 < best[spot]:
                best[spot] = used + 1
                heappush(pq, (used + 1, spot))
    return -1
