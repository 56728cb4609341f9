import java.util.*;

class Main {
    public static void main(String[] arguments) {
        Scanner in = new Scanner(System.in);
        int[] jump = new int[101], rolls = new int[101];
        for (int left = in.nextInt() + in.nextInt(); left > 0; left--) jump[in.nextInt()] = in.nextInt();
        Queue<Integer> queue = new ArrayDeque<>(List.of(1));
        while (!queue.isEmpty()) {
            int cell = queue.remove();
            for (int lands = cell + 1; lands <= Math.min(cell + 6, 100); lands++) {
                int rests = jump[lands] > 0 ? jump[lands] : lands;
                if (rolls[rests] > 0) continue;
                rolls[rests] = rolls[cell] + 1;
                queue.add(rests);
            }
        }
        System.out.println(rolls[100]);
    }
}
