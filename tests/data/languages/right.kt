fun main() {
    val (n, m) = readLine()!!.split(" ").map { it.toInt() }
    val end = IntArray(101) { it }
    repeat(n + m) {
        val (start, to) = readLine()!!.split(" ").map { it.toInt() }
        end[start] = to
    }
    var level = setOf(1)
    var rolls = 0
    while (100 !in level) {
        level = level.flatMap { cell -> (cell + 1..minOf(cell + 6, 100)).map { end[it] } }.toSet()
        rolls++
    }
    println(rolls)
}
