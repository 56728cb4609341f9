const tokens = require('fs').readFileSync(0).toString().trim().split(/\s+/).map(Number);
let ptr = 0;
const n = tokens[ptr++];
const m = tokens[ptr++];
const shortcut = {};
for (let k = 0; k < n + m; k++) {
    shortcut[tokens[ptr]] = tokens[ptr + 1];
    ptr += 2;
}

const seen = new Set([1]);
let current = [1];
let answer = 0;
while (current.length > 0 && !seen.has(100)) {
    const upcoming = [];
    current.forEach((pos) => {
        for (let eye = 1; eye <= 6; eye++) {
            const raw = pos + eye;
            const dest = shortcut[raw] || raw;
            if (dest > 100 || seen.has(dest)) continue;
            seen.add(dest);
            upcoming.push(dest);
        }
    });
    current = upcoming;
    answer += 1;
}
console.log(answer);
