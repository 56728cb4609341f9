import java.io.*;
import java.util.*;

public class Main {
	static int[] map = new int[101], cnt = new int[101];
	static boolean[] v = new boolean[101];

	public static void main(String[] args) throws IOException {
		BufferedReader br = new BufferedReader(new InputStreamReader(System.in));
		StringTokenizer st = new StringTokenizer(br.readLine(), " ");
		int T = Integer.parseInt(st.nextToken()) + Integer.parseInt(st.nextToken());
		for (int t = 1; t <= T; t++) {
			st = new StringTokenizer(br.readLine(), " ");
			int s = Integer.parseInt(st.nextToken());
			int e = Integer.parseInt(st.nextToken());
			map[s] = e - s;
		}
		int[] que = new int[200];
		int l = 0, r = 0;
		que[r++] = 1;
		v[1] = true;
		while (l < r) {
			int c = que[l++];
			for (int i = 1; i < 7; i++) {
				int nc = c + i;
				if (nc >= 101) break;
				nc += map[nc];
				if (!v[nc]) {
					v[nc] = true;
					cnt[nc] = cnt[c] + 1;
					que[r++] = nc;
				}
			}
		}
		System.out.println(cnt[100]);
	}
}
