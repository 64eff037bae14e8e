// Draws the lines of the overlays. It follows southpaw.glsl.

#ifdef VERTEX

uniform PAW_MATRIX view_projection;
uniform float depth_bias;
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 stored_color;
out vec4 color;

void main() {
    color = stored_color;
    gl_Position = paw_transform(vec4(position, 1), view_projection);
    gl_Position.z += depth_bias * gl_Position.w;
}

#else

uniform float opacity;
in vec4 color;
out vec4 pixel;

void main() {
    pixel = vec4(color.rgb, 1) * color.a * opacity;
}

#endif
