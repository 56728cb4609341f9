// Windows has no /dev/stdin, which most programs for a judge read.
const fs = require("fs"), { readFileSync } = fs;
fs.readFileSync = (name, ...options) => readFileSync(/dev\/stdin$/.test(name) ? 0 : name, ...options);
