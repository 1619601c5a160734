// The pause menu's column for hosting, finding, joining and leaving a network game. It is on the player's side.

const PORT = 7777;
// The button of a game that was found is named by this and its address.
const FOUND = "Game at ";

fn on_start() {
    this.is_searching = false;
    this.buttons = [];
    control("Name").set("text", setting("name", ""));
}

fn on_frame(dt) {
    let is_open = control("Menu").visible;
    let is_offline = net_status() == "offline";
    // A search broadcasts, so it lasts only while the player who asked for it can see the list.
    this.is_searching = this.is_searching && is_open && is_offline;
    if !is_open {
        return;
    }
    // A hidden button would take the focus away with it.
    if control("Offline").visible != is_offline {
        control("Offline").set("visible", is_offline);
        control("Online").set("visible", !is_offline);
        control("Resume").focus();
    }
    this.show_games(if this.is_searching { find_games(`255.255.255.255:${port()}`) } else { [] });
    control("Find").set("text", if this.is_searching { "Stop looking" } else { "Find games" });
    control("Connection").set("text", this.status());
    control("Roster").set("text", roster_text());
}

fn on_message(message, source) {
    switch message {
        "Host" => host(),
        "Find" => this.is_searching = !this.is_searching,
        "Join" | "Address" => join(typed_address()),
        "Leave" => leave_game(),
        _ => if message.starts_with(global::FOUND) { join(message.sub_string(global::FOUND.len())) },
    }
}

fn host() {
    let options = identity();
    options.address = `${if control("Open").on { "0.0.0.0" } else { "127.0.0.1" }}:${port()}`;
    host_game(options);
}

fn join(address) {
    join_game(address, identity());
}

fn port() {
    setting("port", global::PORT)
}

fn typed_address() {
    let address = control("Address").text;
    address.trim();
    if address == "" { `127.0.0.1:${port()}` } else { address }
}

// The name is kept for the next launch, since it also keeps the player's seat.
fn identity() {
    let name = control("Name").text;
    set_setting("name", name);
    #{ name: name, password: control("Password").text }
}

fn status() {
    switch net_status() {
        "connecting" => "Connecting…",
        "hosting" => `Hosting at ${net_address()}`,
        "joined" => `Playing at ${net_address()}`,
        _ => if this.is_searching && this.buttons.is_empty() { "Looking for games…" } else { net_error() ?? "" },
    }
}

// A button stays while its game does, so that it keeps the focus.
fn show_games(games) {
    let buttons = [];
    for found in games {
        let name = global::FOUND + found.address;
        if !has_control(name) {
            control("Games").add(#{ type: "button", name: name, tooltip: found.address });
        }
        let title = if found.name == "" { found.address } else { found.name };
        let lock = if found.password { ", password" } else { "" };
        control(name).set("text", `${title} (${found.players} / ${found.seats}${lock})`);
        buttons.push(name);
    }
    for name in this.buttons {
        if !buttons.contains(name) {
            control(name).remove();
        }
    }
    this.buttons = buttons;
}

fn roster_text() {
    let text = "";
    for entry in roster() {
        let name = entry.name;
        if entry.player == () {
            name = if name == "" { "A spectator" } else { `${name}, watching` };
        } else if name == "" {
            name = `Fox ${entry.player + 1}`;
        }
        text += `${name} · ${entry.ping} ms` + "\n";
    }
    text
}
