using System;
using System.Collections.Generic;
using System.Linq;

class Program {
    static int[] Pair() { return Console.ReadLine().Split(' ').Select(int.Parse).ToArray(); }

    static void Main() {
        int[] end = Enumerable.Range(0, 101).ToArray(), rolls = new int[101];
        for (int left = Pair().Sum(); left > 0; left--) {
            int[] jump = Pair();
            end[jump[0]] = jump[1];
        }
        var queue = new Queue<int>(new[] { 1 });
        while (queue.Count > 0) {
            int cell = queue.Dequeue();
            for (int lands = cell + 1; lands <= cell + 6 && lands <= 100; lands++) {
                if (rolls[end[lands]] > 0) continue;
                rolls[end[lands]] = rolls[cell] + 1;
                queue.Enqueue(end[lands]);
            }
        }
        Console.WriteLine(rolls[100]);
    }
}
