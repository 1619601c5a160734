// Counts the coins, and says when they have all been found.
fn on_start() {
    this.coins = 0;
    this.wanted = find_tagged("Coin").len();
    show_text(`Find ${this.wanted} coins`);
}

fn on_message(message, source) {
    if message == "coin" {
        this.coins += 1;
        show_text(`${this.coins} of ${this.wanted}`);
        if this.coins == this.wanted {
            show_text("You win!");
            print("You win!");
        }
    }
}
