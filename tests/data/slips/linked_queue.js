class Queue {
  constructor() {
    this.first = null;
    this.last = null;
    this.size = 0;
  }
  enqueue(value) {
    const node = { value, next: null };
    if (this.size === 0) this.first = node;
    else this.last.next = node;
    this.last = node;
    this.size++;
  }
  dequeue() {
    const { value } = this.first;
    this.first = this.first.next;
    this.size--;
    return value;
  }
}

const solution = (text) => {
  const [, ...pairs] = text.trim().split("\n").map((s) => s.trim().split(" ").map((t) => +t));
  const cells = new Array(101).fill(0);
  pairs.forEach(([a, b]) => (cells[a] = b));
  const steps = new Array(101).fill(-1);
  const queue = new Queue();
  steps[1] = 0;
  queue.enqueue(1);
  while (queue.size > 0) {
    const x = queue.dequeue();
    for (let y = x + 1; y <= x + 6 && y <= 100; y++) {
      const z = cells[y] === 0 ? y : cells[y];
      if (steps[z] !== -1) continue;
      steps[z] = steps[x] + 1;
      queue.enqueue(z);
    }
  }
  return steps[100];
};

console.log(solution(require("fs").readFileSync(0, "utf-8")));
