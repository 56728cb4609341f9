
// probe(id, value) for JavaScript. bench/diagnose/probes.py describes the table, which the warm
// server supplies.
;function ladderbenchProbe(id, value) {
  const table = ladderbenchTable, room = table[TABLE_SLOTS];
  if (++table[id] === 0) process.exit(70);
  if (room > 0) {
    table.set([typeof value === "number" ? value : 0.5, id], TABLE_SLOTS + room - 1);
    table[TABLE_SLOTS] = room - 2;
  }
  return value;
}
