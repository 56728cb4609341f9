use std::io::{stdin, Read};

fn main() {
    let mut text = String::new();
    stdin().read_to_string(&mut text).unwrap();
    let numbers: Vec<usize> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let mut end: Vec<usize> = (0..=100).collect();
    for jump in numbers[2..].chunks(2) {
        end[jump[0]] = jump[1];
    }
    let mut rolls = [99; 101];
    rolls[100] = 0;
    for _ in 0..30 {
        for cell in (1..100).rev() {
            for lands in cell + 1..=usize::min(cell + 6, 100) {
                rolls[cell] = usize::min(rolls[cell], 1 + rolls[end[lands]]);
            }
        }
    }
    println!("{}", rolls[1]);
}
