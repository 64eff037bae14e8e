// Copies a drawn picture to the screen, with an outline around the selection.
// The caller defines ENCODED, for a picture in linear light, and OUTLINED.

precision highp float;

#ifdef VERTEX

void main() {
    gl_Position = vec4(vec2(gl_VertexID == 1, gl_VertexID == 2) * 4.0 - 1.0, 0, 1);
}

#else

uniform highp sampler2D picture, selection;
uniform int outline_width;
out vec4 pixel;

const vec3 OUTLINE = vec3(1, 0.66, 0.27);

float selected(int x, int y) {
    ivec2 at = ivec2(gl_FragCoord.xy) + ivec2(x, y) * outline_width;
    return texelFetch(selection, clamp(at, ivec2(0), textureSize(selection, 0) - 1), 0).a;
}

void main() {
    vec3 color = texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb;
#if ENCODED
    color = mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
#endif
#if OUTLINED
    float around = selected(1, 0) + selected(-1, 0) + selected(0, 1) + selected(0, -1);
    color = mix(color, OUTLINE, min(0.7 * around, 1.0) * (1.0 - selected(0, 0)));
#endif
    pixel = vec4(color, 1);
}

#endif
