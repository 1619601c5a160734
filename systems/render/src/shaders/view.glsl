// The eye that is being drawn. In a shadow map, that is the light.
uniform mat4 u_view;
uniform mat4 u_projection;
uniform mat4 u_view_projection;
uniform mat4 u_inverse_view;
uniform mat4 u_inverse_projection;
uniform vec3 u_camera_position;
uniform vec4 u_eye;         // (position, 1), or (backwards, 0) if orthographic
uniform vec2 u_resolution;  // pixels of the target
uniform float u_time;       // seconds of game time

const float PI = 3.14159265;

// The unit vector from a point in the world towards the viewer.
vec3 towards_eye(vec3 position) {
    return normalize(u_eye.xyz - position * u_eye.w);
}

// The view-space point at a place on the screen and a value of the depth buffer.
vec3 view_position(vec2 uv, float depth) {
    vec4 point = u_inverse_projection * vec4(vec3(uv, depth) * 2.0 - 1.0, 1.0);
    return point.xyz / point.w;
}

// The world direction in which a place on the screen lies. An orthographic view borrows a perspective for its sky.
vec3 view_ray(vec2 uv) {
    vec3 borrowed = vec3((uv - 0.5) * vec2(u_resolution.x / u_resolution.y, 1.0), -1.0);
    return normalize(mat3(u_inverse_view) * (u_eye.w > 0.5 ? view_position(uv, 0.0) : borrowed));
}
