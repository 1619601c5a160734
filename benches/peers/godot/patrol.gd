# The hook of benches/scripts/patrol.rhai.
extends Spatial

var speed := 2.0

func on_update(dt: float) -> void:
	var x := translation.x + speed * dt
	if x > 100.0:
		speed = -2.0
	elif x < 0.0:
		speed = 2.0
	translation.x = x
