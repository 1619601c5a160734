fn fields() {
    #{ said: #{} }
}

fn on_start() {
    set_setting("visits", setting("visits", 0) + 1);
    print(`visit ${setting("visits", 0)}, with a save: ${has_save("slot")}`);
}

fn on_frame(dt) {
    let size = screen_size();
    let stick = this.input.vector("Move");
    this.say("size", `${size.x.to_int()}x${size.y.to_int()}`);
    this.say("stick", `${stick.x.round().to_int()},${stick.y.round().to_int()}`);
    this.say("jump", this.input.pressed("Jump"));
    this.say("text", `[${control("Field").text}]`);
}

fn on_message(message, source) {
    print(`${message} was used`);
    save_game("slot");
}

fn say(name, value) {
    if this.said.get(name) != value {
        this.said[name] = value;
        print(`${name} is ${value}`);
    }
}
