import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayDeque;
import java.util.Queue;

public class Main {
    static int[] ladder = new int[101];
    static int[] snake = new int[101];

    public static void main(String[] args) throws Exception {
        BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));
        String[] first = reader.readLine().trim().split(" ");
        int n = Integer.parseInt(first[0]), m = Integer.parseInt(first[1]);
        for (int i = 0; i < n + m; i++) {
            String[] s = reader.readLine().trim().split(" ");
            if (i < n) ladder[Integer.parseInt(s[0])] = Integer.parseInt(s[1]);
            else snake[Integer.parseInt(s[0])] = Integer.parseInt(s[1]);
        }
        System.out.println(search());
    }

    static int search() {
        boolean[] isVisited = new boolean[101];
        Queue<Integer> queue = new ArrayDeque<>();
        queue.offer(1);
        int time = 0;
        while (!queue.isEmpty()) {
            int size = queue.size();
            time++;
            while (size-- > 0) {
                int now = queue.poll();
                for (int d = 1; d <= 6; d++) {
                    int move = now + d;
                    if (move == 100) return time;
                    if (ladder[move] != 0) move = ladder[move];
                    if (snake[move] != 0) move = snake[move];
                    if (isVisited[move]) continue;
                    isVisited[move] = true;
                    queue.offer(move);
                }
            }
        }
        return -1;
    }
}
