import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;

class Main {
    static final int GOAL = 100;
    static final int INF = 10000;

    public static void main(String[] args) {
        Scanner scan = new Scanner(System.in);
        int ladderCount = scan.nextInt();
        int snakeCount = scan.nextInt();
        int[] exit = new int[GOAL + 1];
        for (int i = 0; i < ladderCount + snakeCount; i++) {
            int a = scan.nextInt();
            int b = scan.nextInt();
            exit[a] = b;
        }
        List<int[]> edges = new ArrayList<>();
        for (int from = 1; from < GOAL; from++)
            for (int to = from + 1; to <= from + 6 && to <= GOAL; to++)
                edges.add(new int[] {from, exit[to] == 0 ? to : exit[to]});
        int[] rolls = new int[GOAL + 1];
        Arrays.fill(rolls, INF);
        rolls[1] = 0;
        boolean updated;
        do {
            updated = false;
            for (int[] e : edges) {
                if (rolls[e[0]] + 1 < rolls[e[1]]) {
                    rolls[e[1]] = rolls[e[0]] + 1;
                    updated = true;
                }
            }
        } while (updated);
        System.out.println(rolls[GOAL]);
    }
}
