package main

import "fmt"

func main() {
	var n, m int
	fmt.Scan(&n, &m)
	var jump, rolls [101]int
	for i := 0; i < n+m; i++ {
		var start, end int
		fmt.Scan(&start, &end)
		jump[start] = end
	}
	for queue := []int{1}; len(queue) > 0; queue = queue[1:] {
		for lands := queue[0] + 1; lands <= queue[0]+6 && lands <= 100; lands++ {
			rests := lands
			if jump[lands] > 0 {
				rests = jump[lands]
			}
			if rolls[rests] == 0 {
				rolls[rests] = rolls[queue[0]] + 1
				queue = append(queue, rests)
			}
		}
	}
	fmt.Println(rolls[100])
}
