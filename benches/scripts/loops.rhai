// Smooths a row of heights, and counts the steps of a Collatz sequence.

fn fields() {
    #{ heights: [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0, 5.0, 3.0, 5.0, 8.0, 9.0, 7.0, 9.0, 3.0], total: 0.0, steps: 0 }
}

fn on_update(dt) {
    for i in 1..this.heights.len() - 1 {
        this.heights[i] += (this.heights[i - 1] + this.heights[i + 1] - 2.0 * this.heights[i]) * dt;
    }
    let total = 0.0;
    for height in this.heights {
        total += height * height;
    }
    this.total = total;

    let n = 25;
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        this.steps += 1;
    }
}
