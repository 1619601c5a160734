// Where a unit direction lies in an equirectangular image whose first row is the zenith and whose middle faces +X.
vec2 panorama_uv(vec3 direction) {
    return vec2(0.5 + atan(direction.z, direction.x) * 0.15915494, acos(clamp(direction.y, -1.0, 1.0)) * 0.31830989);
}
