# Prints the best tick's microseconds and the last guard's x. The guards stay out of the scene tree, and are called
# from a plain loop, which spares Godot its notifications and transform propagation.
extends SceneTree

func _init() -> void:
	var patrol = load("res://patrol.gd")
	var guards := []
	for _index in int(OS.get_environment("INSTANCES")):
		guards.append(patrol.new())
	var dt := 1.0 / 60.0
	var best := INF
	for _tick in int(OS.get_environment("TICKS")):
		var start := OS.get_ticks_usec()
		for guard in guards:
			guard.on_update(dt)
		best = min(best, OS.get_ticks_usec() - start)
	print("result ", best, " ", guards.back().translation.x)
	for guard in guards:
		guard.free()
	quit()
