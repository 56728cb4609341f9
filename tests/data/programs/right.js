const lines = require("fs").readFileSync("/dev/stdin", "utf8").trim().split("\n");
const jumps = new Map(lines.slice(1).map((line) => line.split(" ").map(Number)));
const rolls = new Map([[1, 0]]);
for (const [cell, count] of rolls) {
  for (let lands = cell + 1; lands <= Math.min(cell + 6, 100); lands++) {
    const rests = jumps.get(lands) ?? lands;
    if (!rolls.has(rests)) rolls.set(rests, count + 1);
  }
}
console.log(rolls.get(100));
