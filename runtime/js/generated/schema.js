// Made by scripts/build_js.py. MIT licence.

export const ENUMS = {
  Forward: ["POSITIVE_Y", "NEGATIVE_Y"],
  Packing: ["ROW_MAJOR", "COLUMN_MAJOR"],
  Winding: ["CLOCKWISE", "COUNTER_CLOCKWISE"],
  EmptyShape: ["NONE", "PLAIN_AXES", "ARROWS", "SINGLE_ARROW", "CIRCLE", "CUBE", "SPHERE", "CONE", "IMAGE"],
  BodyKind: ["STATIC", "KINEMATIC", "DYNAMIC"],
  ColliderShape: ["BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "HULL", "MESH"],
  JointKind: ["FIXED", "POINT", "HINGE", "SLIDER", "PISTON", "GENERIC", "GENERIC_SPRING", "MOTOR"],
  CurveKind: ["CATMULL_ROM", "POLY", "BEZIER", "NURBS"],
  Semantic: ["POSITION", "NORMAL", "TANGENT", "UV", "COLOR", "JOINTS", "WEIGHTS"],
  Format: ["FLOAT32X2", "FLOAT32X3", "FLOAT32X4", "UNORM8X4", "UNORM16X2", "UNORM16X4", "UINT8X4", "UINT16X4"],
  AttributeType: ["FLOAT32", "INT32"],
  Mapping: ["DIRECT", "OCTAHEDRAL"],
  ColorSpace: ["DATA", "LINEAR", "SRGB"],
  CameraKind: ["PERSPECTIVE", "ORTHOGRAPHIC"],
  Fit: ["AUTO", "HORIZONTAL", "VERTICAL"],
  LightKind: ["SUN", "POINT", "SPOT", "RECTANGLE", "ELLIPSE"],
  AlphaMode: ["OPAQUE", "MASK", "BLEND"],
  InputKind: ["BASE_COLOR", "ALPHA", "METALLIC", "ROUGHNESS", "NORMAL", "EMISSION", "OCCLUSION", "IOR", "SPECULAR", "SPECULAR_TINT", "DIFFUSE_ROUGHNESS", "TRANSMISSION", "COAT", "COAT_ROUGHNESS", "COAT_IOR", "COAT_TINT", "COAT_NORMAL", "SHEEN", "SHEEN_ROUGHNESS", "SHEEN_TINT", "SUBSURFACE", "SUBSURFACE_RADIUS", "SUBSURFACE_ANISOTROPY", "ANISOTROPY", "ANISOTROPY_ROTATION", "THIN_FILM_THICKNESS", "THIN_FILM_IOR", "ABSORPTION"],
  Channel: ["RGB", "RED", "GREEN", "BLUE", "ALPHA", "LUMINANCE"],
  Wrap: ["REPEAT", "CLAMP", "MIRROR", "BORDER"],
  Filter: ["LINEAR", "NEAREST", "CUBIC"],
  Container: ["PNG", "JPEG", "EXR", "DDS", "KTX2"],
  Compression: ["NONE", "BC4", "BC5", "BC6H", "BC7"],
  PropertyType: ["BOOL", "INT", "FLOAT", "TEXT", "REFERENCE", "BOOL_ARRAY", "INT_ARRAY", "FLOAT_ARRAY", "GROUP", "LIST"],
  Motion: ["TRANSLATION", "ROTATION", "SCALE", "MATRIX", "WEIGHT", "VISIBLE", "LENS", "COLOR", "POWER"],
  ValueOwner: ["SCENE", "NODE", "MATERIAL", "LIGHT", "MESH", "CAMERA"],
  Interpolation: ["LINEAR", "STEP", "CUBIC"],
};

export const MATERIAL_INPUTS = [
  { name: "base_color", defaultFactor: [0.8, 0.8, 0.8] },
  { name: "alpha", defaultFactor: [1.0] },
  { name: "metallic", defaultFactor: [0.0] },
  { name: "roughness", defaultFactor: [0.5] },
  { name: "normal", defaultFactor: [1.0] },
  { name: "emission", defaultFactor: [0.0, 0.0, 0.0] },
  { name: "occlusion", defaultFactor: [1.0] },
  { name: "ior", defaultFactor: [1.5] },
  { name: "specular", defaultFactor: [1.0] },
  { name: "specular_tint", defaultFactor: [1.0, 1.0, 1.0] },
  { name: "diffuse_roughness", defaultFactor: [0.0] },
  { name: "transmission", defaultFactor: [0.0] },
  { name: "coat", defaultFactor: [0.0] },
  { name: "coat_roughness", defaultFactor: [0.03] },
  { name: "coat_ior", defaultFactor: [1.5] },
  { name: "coat_tint", defaultFactor: [1.0, 1.0, 1.0] },
  { name: "coat_normal", defaultFactor: [1.0] },
  { name: "sheen", defaultFactor: [0.0] },
  { name: "sheen_roughness", defaultFactor: [0.5] },
  { name: "sheen_tint", defaultFactor: [1.0, 1.0, 1.0] },
  { name: "subsurface", defaultFactor: [0.0] },
  { name: "subsurface_radius", defaultFactor: [0.0, 0.0, 0.0] },
  { name: "subsurface_anisotropy", defaultFactor: [0.0] },
  { name: "anisotropy", defaultFactor: [0.0] },
  { name: "anisotropy_rotation", defaultFactor: [0.0] },
  { name: "thin_film_thickness", defaultFactor: [0.0] },
  { name: "thin_film_ior", defaultFactor: [1.33] },
  { name: "absorption", defaultFactor: [0.0, 0.0, 0.0] },
];

export const TABLES = {
  info: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      forward: { kind: "choice", values: "Forward", at: 4 },
      unit: { kind: "number", type: "f4", at: 8 },
      camera: { kind: "ref", table: "cameras", at: 12 },
      bounds: { kind: "number", type: "f4", length: 6, at: 16 },
      worldColor: { kind: "number", type: "f4", length: 3, at: 40 },
      environment: { kind: "ref", table: "images", at: 52 },
      environmentMatrix: { kind: "number", type: "f4", length: 9, at: 56 },
      properties: { kind: "span", table: "properties", at: 92 },
    },
  },
  targets: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      depthRange: { kind: "number", type: "f4", length: 2, at: 4 },
      flipY: { kind: "flag", bit: 1, at: 12 },
      transpose: { kind: "flag", bit: 2, at: 12 },
      transposeOnCpu: { kind: "flag", bit: 4, at: 12 },
      packing: { kind: "choice", values: "Packing", at: 16 },
      frontFace: { kind: "choice", values: "Winding", at: 20 },
      textureVSign: { kind: "number", type: "f4", at: 24 },
      halfPixelOffset: { kind: "number", type: "f4", at: 28 },
    },
  },
  nodes: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      parent: { kind: "ref", table: "nodes", at: 4 },
      depth: { kind: "number", type: "u4", at: 8 },
      mirrored: { kind: "flag", bit: 1, at: 12 },
      hidden: { kind: "flag", bit: 2, at: 12 },
      bone: { kind: "flag", bit: 4, at: 12 },
      sheared: { kind: "flag", bit: 8, at: 12 },
      shadowOnly: { kind: "flag", bit: 16, at: 12 },
      noShadow: { kind: "flag", bit: 32, at: 12 },
      mesh: { kind: "ref", table: "meshes", at: 16 },
      materials: { kind: "span", table: "slots", at: 20 },
      skin: { kind: "ref", table: "skins", at: 28 },
      weights: { kind: "span", table: "weights", at: 32 },
      camera: { kind: "ref", table: "cameras", at: 40 },
      light: { kind: "ref", table: "lights", at: 44 },
      collections: { kind: "span", table: "memberships", at: 48 },
      properties: { kind: "span", table: "properties", at: 56 },
      local: { kind: "number", type: "f4", length: 16, at: 64 },
      world: { kind: "number", type: "f4", length: 16, at: 128 },
      rest: { kind: "number", type: "f4", length: 16, at: 192 },
      translation: { kind: "number", type: "f4", length: 3, at: 256 },
      rotation: { kind: "number", type: "f4", length: 4, at: 268 },
      scale: { kind: "number", type: "f4", length: 3, at: 284 },
      bounds: { kind: "number", type: "f4", length: 6, at: 296 },
    },
  },
  nodeShapes: {
    packed: false, parallelTo: "nodes", growing: ["shape"],
    fields: {
      shape: { kind: "choice", values: "EmptyShape", at: 0, default: "NONE" },
      size: { kind: "number", type: "f4", at: 4, default: 0.0 },
    },
  },
  scatters: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      node: { kind: "ref", table: "nodes", at: 0 },
      mirrored: { kind: "flag", bit: 1, at: 4 },
      shadowOnly: { kind: "flag", bit: 2, at: 4 },
      noShadow: { kind: "flag", bit: 4, at: 4 },
      mesh: { kind: "ref", table: "meshes", at: 8 },
      materials: { kind: "span", table: "slots", at: 12 },
      light: { kind: "ref", table: "lights", at: 20 },
      instances: { kind: "span", table: "instances", at: 24 },
    },
  },
  scatterAttributes: {
    packed: false, parallelTo: "scatters", growing: [],
    fields: {
      attributes: { kind: "span", table: "attributes", at: 0, default: null },
    },
  },
  instances: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "f4", length: 16, at: 0 },
    },
  },
  slots: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "ref", table: "materials", at: 0 },
    },
  },
  collections: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      parent: { kind: "ref", table: "collections", at: 4 },
      properties: { kind: "span", table: "properties", at: 8 },
    },
  },
  memberships: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "ref", table: "collections", at: 0 },
    },
  },
  meshes: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      indices: { kind: "block", at: 0 },
      name: { kind: "text", at: 16 },
      vertexCount: { kind: "number", type: "u4", at: 20 },
      indexCount: { kind: "number", type: "u4", at: 24 },
      indexSize: { kind: "number", type: "u4", at: 28 },
      jointCount: { kind: "number", type: "u4", at: 32 },
      streams: { kind: "span", table: "streams", at: 36 },
      submeshes: { kind: "span", table: "submeshes", at: 44 },
      lods: { kind: "span", table: "lods", at: 52 },
      morphs: { kind: "span", table: "morphs", at: 60 },
      bounds: { kind: "number", type: "f4", length: 6, at: 68 },
      properties: { kind: "span", table: "properties", at: 92 },
      reserved: { kind: "number", type: "u4", at: 100 },
    },
  },
  streams: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      data: { kind: "block", at: 0 },
      name: { kind: "text", at: 16 },
      semantic: { kind: "choice", values: "Semantic", at: 20 },
      format: { kind: "choice", values: "Format", at: 24 },
      stride: { kind: "number", type: "u4", at: 28 },
      colorSpace: { kind: "choice", values: "ColorSpace", at: 32 },
      mapping: { kind: "choice", values: "Mapping", at: 36 },
      scale: { kind: "number", type: "f4", length: 4, at: 40 },
      offset: { kind: "number", type: "f4", length: 4, at: 56 },
      error: { kind: "number", type: "f4", at: 72 },
      reserved: { kind: "number", type: "u4", at: 76 },
    },
  },
  submeshes: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      firstIndex: { kind: "number", type: "u4", at: 0 },
      indexCount: { kind: "number", type: "u4", at: 4 },
    },
  },
  lods: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      submeshes: { kind: "span", table: "submeshes", at: 0 },
      error: { kind: "number", type: "f4", at: 8 },
    },
  },
  morphs: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      vertices: { kind: "block", at: 0 },
      positions: { kind: "block", at: 16 },
      normals: { kind: "block", at: 32 },
      name: { kind: "text", at: 48 },
      count: { kind: "number", type: "u4", at: 52 },
      range: { kind: "number", type: "f4", length: 2, at: 56 },
    },
  },
  weights: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "f4", at: 0 },
    },
  },
  meshAttributes: {
    packed: false, parallelTo: "meshes", growing: [],
    fields: {
      attributes: { kind: "span", table: "attributes", at: 0, default: null },
    },
  },
  attributes: {
    packed: false, parallelTo: null, growing: ["type"],
    fields: {
      data: { kind: "block", at: 0 },
      name: { kind: "text", at: 16 },
      type: { kind: "choice", values: "AttributeType", at: 20 },
      components: { kind: "number", type: "u4", at: 24 },
      reserved: { kind: "number", type: "u4", at: 28 },
    },
  },
  skins: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      armature: { kind: "ref", table: "nodes", at: 0 },
      floating: { kind: "flag", bit: 1, at: 4 },
      joints: { kind: "span", table: "joints", at: 8 },
    },
  },
  joints: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      node: { kind: "ref", table: "nodes", at: 0 },
      inverseBind: { kind: "number", type: "f4", length: 16, at: 4 },
    },
  },
  bones: {
    packed: false, parallelTo: "nodes", growing: [],
    fields: {
      length: { kind: "number", type: "f4", at: 0, default: 0.0 },
    },
  },
  boneCollections: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      armature: { kind: "ref", table: "nodes", at: 4 },
      bones: { kind: "span", table: "boneMembers", at: 8 },
    },
  },
  boneMembers: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "ref", table: "nodes", at: 0 },
    },
  },
  meshBoxes: {
    packed: false, parallelTo: "meshes", growing: [],
    fields: {
      jointBoxes: { kind: "span", table: "jointBoxes", at: 0, default: null },
    },
  },
  jointBoxes: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "f4", length: 6, at: 0 },
    },
  },
  morphBoxes: {
    packed: false, parallelTo: "morphs", growing: [],
    fields: {
      leastOffset: { kind: "number", type: "f4", length: 3, at: 0, default: [1, 1, 1] },
      greatestOffset: { kind: "number", type: "f4", length: 3, at: 12, default: [-1, -1, -1] },
    },
  },
  cameras: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      node: { kind: "ref", table: "nodes", at: 0 },
      kind: { kind: "choice", values: "CameraKind", at: 4 },
      fit: { kind: "choice", values: "Fit", at: 8 },
      lens: { kind: "number", type: "f4", at: 12 },
      sensor: { kind: "number", type: "f4", at: 16 },
      shift: { kind: "number", type: "f4", length: 2, at: 20 },
      aspect: { kind: "number", type: "f4", at: 28 },
      clipRange: { kind: "number", type: "f4", length: 2, at: 32 },
      view: { kind: "number", type: "f4", length: 16, at: 40 },
      projections: { kind: "span", table: "projections", at: 104 },
    },
  },
  cameraSettings: {
    packed: false, parallelTo: "cameras", growing: [],
    fields: {
      depthOfField: { kind: "flag", bit: 1, at: 0, default: false },
      focusDistance: { kind: "number", type: "f4", at: 4, default: 10.0 },
      fstop: { kind: "number", type: "f4", at: 8, default: 2.799999952316284 },
      properties: { kind: "span", table: "properties", at: 12, default: null },
    },
  },
  projections: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "f4", length: 16, at: 0 },
    },
  },
  lights: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      kind: { kind: "choice", values: "LightKind", at: 4 },
      shadows: { kind: "flag", bit: 1, at: 8 },
      color: { kind: "number", type: "f4", length: 3, at: 12 },
      power: { kind: "number", type: "f4", at: 24 },
      radius: { kind: "number", type: "f4", at: 28 },
      size: { kind: "number", type: "f4", length: 2, at: 32 },
      angle: { kind: "number", type: "f4", at: 40 },
      blend: { kind: "number", type: "f4", at: 44 },
      properties: { kind: "span", table: "properties", at: 48 },
    },
  },
  lightRanges: {
    packed: false, parallelTo: "lights", growing: [],
    fields: {
      range: { kind: "number", type: "f4", at: 0, default: 0.0 },
    },
  },
  nodePhysics: {
    packed: false, parallelTo: "nodes", growing: [],
    fields: {
      body: { kind: "ref", table: "bodies", at: 0, default: null },
      colliders: { kind: "span", table: "colliders", at: 4, default: null },
      joint: { kind: "ref", table: "bodyJoints", at: 12, default: null },
    },
  },
  scatterPhysics: {
    packed: false, parallelTo: "scatters", growing: [],
    fields: {
      colliders: { kind: "span", table: "colliders", at: 0, default: null },
    },
  },
  infoPhysics: {
    packed: false, parallelTo: "info", growing: [],
    fields: {
      gravity: { kind: "number", type: "f4", length: 3, at: 0, default: [0.0, -9.81, 0.0] },
    },
  },
  bodies: {
    packed: false, parallelTo: null, growing: ["kind"],
    fields: {
      kind: { kind: "choice", values: "BodyKind", at: 0 },
      sleeps: { kind: "flag", bit: 1, at: 4 },
      startsAsleep: { kind: "flag", bit: 2, at: 4 },
      mass: { kind: "number", type: "f4", at: 8 },
      friction: { kind: "number", type: "f4", at: 12 },
      restitution: { kind: "number", type: "f4", at: 16 },
      linearDamping: { kind: "number", type: "f4", at: 20 },
      angularDamping: { kind: "number", type: "f4", at: 24 },
      groups: { kind: "number", type: "u4", at: 28 },
      freedom: { kind: "number", type: "f4", length: 6, at: 32 },
    },
  },
  colliders: {
    packed: false, parallelTo: null, growing: ["shape"],
    fields: {
      shape: { kind: "choice", values: "ColliderShape", at: 0 },
      halfExtents: { kind: "number", type: "f4", length: 3, at: 4 },
      margin: { kind: "number", type: "f4", at: 16 },
      mesh: { kind: "ref", table: "collisionMeshes", at: 20 },
      local: { kind: "number", type: "f4", length: 16, at: 24 },
    },
  },
  collisionMeshes: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      positions: { kind: "span", table: "collisionPositions", at: 0 },
      indices: { kind: "span", table: "collisionIndices", at: 8 },
    },
  },
  collisionPositions: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "f4", length: 3, at: 0 },
    },
  },
  collisionIndices: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "u4", at: 0 },
    },
  },
  bodyJoints: {
    packed: false, parallelTo: null, growing: ["kind"],
    fields: {
      kind: { kind: "choice", values: "JointKind", at: 0 },
      enabled: { kind: "flag", bit: 1, at: 4 },
      collides: { kind: "flag", bit: 2, at: 4 },
      first: { kind: "ref", table: "nodes", at: 8 },
      second: { kind: "ref", table: "nodes", at: 12 },
      firstFrame: { kind: "number", type: "f4", length: 16, at: 16 },
      secondFrame: { kind: "number", type: "f4", length: 16, at: 80 },
      lower: { kind: "number", type: "f4", length: 6, at: 144 },
      upper: { kind: "number", type: "f4", length: 6, at: 168 },
      stiffness: { kind: "number", type: "f4", length: 6, at: 192 },
      damping: { kind: "number", type: "f4", length: 6, at: 216 },
      velocity: { kind: "number", type: "f4", length: 6, at: 240 },
      maxImpulse: { kind: "number", type: "f4", length: 6, at: 264 },
      breakingImpulse: { kind: "number", type: "f4", at: 288 },
    },
  },
  nodeCurves: {
    packed: false, parallelTo: "nodes", growing: [],
    fields: {
      curves: { kind: "span", table: "curves", at: 0, default: null },
      points: { kind: "span", table: "points", at: 8, default: null },
    },
  },
  curves: {
    packed: false, parallelTo: null, growing: ["kind"],
    fields: {
      kind: { kind: "choice", values: "CurveKind", at: 0 },
      closed: { kind: "flag", bit: 1, at: 4 },
      order: { kind: "number", type: "u4", at: 8 },
      length: { kind: "number", type: "f4", at: 12 },
      controls: { kind: "span", table: "curveControls", at: 16 },
      line: { kind: "span", table: "curvePoints", at: 24 },
    },
  },
  curveControls: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      position: { kind: "number", type: "f4", length: 3, at: 0 },
      left: { kind: "number", type: "f4", length: 3, at: 12 },
      right: { kind: "number", type: "f4", length: 3, at: 24 },
      tilt: { kind: "number", type: "f4", at: 36 },
      radius: { kind: "number", type: "f4", at: 40 },
      weight: { kind: "number", type: "f4", at: 44 },
    },
  },
  curvePoints: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      position: { kind: "number", type: "f4", length: 3, at: 0 },
      tilt: { kind: "number", type: "f4", at: 12 },
      radius: { kind: "number", type: "f4", at: 16 },
      distance: { kind: "number", type: "f4", at: 20 },
    },
  },
  points: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      position: { kind: "number", type: "f4", length: 3, at: 0 },
      radius: { kind: "number", type: "f4", at: 12 },
    },
  },
  materials: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      cullBackFaces: { kind: "flag", bit: 1, at: 4 },
      vertexColor: { kind: "flag", bit: 2, at: 4 },
      vertexAlpha: { kind: "flag", bit: 4, at: 4 },
      vertexEmission: { kind: "flag", bit: 8, at: 4 },
      unlit: { kind: "flag", bit: 16, at: 4 },
      baked: { kind: "flag", bit: 32, at: 4 },
      baseColor: { kind: "number", type: "f4", length: 3, at: 8 },
      alpha: { kind: "number", type: "f4", at: 20 },
      metallic: { kind: "number", type: "f4", at: 24 },
      roughness: { kind: "number", type: "f4", at: 28 },
      ior: { kind: "number", type: "f4", at: 32 },
      specular: { kind: "number", type: "f4", at: 36 },
      emission: { kind: "number", type: "f4", length: 3, at: 40 },
      normalStrength: { kind: "number", type: "f4", at: 52 },
      occlusionStrength: { kind: "number", type: "f4", at: 56 },
      alphaMode: { kind: "choice", values: "AlphaMode", at: 60 },
      alphaCutoff: { kind: "number", type: "f4", at: 64 },
      colorSet: { kind: "text", at: 68 },
      tangentSet: { kind: "text", at: 72 },
      baseColorMap: { kind: "ref", table: "textures", at: 76 },
      alphaMap: { kind: "ref", table: "textures", at: 80 },
      metallicMap: { kind: "ref", table: "textures", at: 84 },
      roughnessMap: { kind: "ref", table: "textures", at: 88 },
      normalMap: { kind: "ref", table: "textures", at: 92 },
      emissionMap: { kind: "ref", table: "textures", at: 96 },
      occlusionMap: { kind: "ref", table: "textures", at: 100 },
      properties: { kind: "span", table: "properties", at: 104 },
    },
  },
  surfaces: {
    packed: false, parallelTo: "materials", growing: [],
    fields: {
      inputs: { kind: "span", table: "inputs", at: 0, default: null },
      extraTextures: { kind: "span", table: "extraTextures", at: 8, default: null },
    },
  },
  inputs: {
    packed: false, parallelTo: null, growing: ["kind"],
    fields: {
      kind: { kind: "choice", values: "InputKind", at: 0 },
      factor: { kind: "number", type: "f4", length: 3, at: 4 },
      map: { kind: "ref", table: "textures", at: 16 },
    },
  },
  extraTextures: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      map: { kind: "ref", table: "textures", at: 4 },
    },
  },
  textures: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      image: { kind: "ref", table: "images", at: 0 },
      channel: { kind: "choice", values: "Channel", at: 4 },
      uvSet: { kind: "text", at: 8 },
      transform: { kind: "number", type: "f4", length: 6, at: 12 },
      wrap: { kind: "choice", values: "Wrap", at: 36 },
      filter: { kind: "choice", values: "Filter", at: 40 },
    },
  },
  images: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      data: { kind: "block", at: 0 },
      name: { kind: "text", at: 16 },
      path: { kind: "text", at: 20 },
      fileSize: { kind: "number", type: "u8", at: 24 },
      container: { kind: "choice", values: "Container", at: 32 },
      width: { kind: "number", type: "u4", at: 36 },
      height: { kind: "number", type: "u4", at: 40 },
      colorSpace: { kind: "choice", values: "ColorSpace", at: 44 },
      compression: { kind: "choice", values: "Compression", at: 48 },
      dxgiFormat: { kind: "number", type: "u4", at: 52 },
      vulkanFormat: { kind: "number", type: "u4", at: 56 },
      openglFormat: { kind: "number", type: "u4", at: 60 },
      levels: { kind: "span", table: "levels", at: 64 },
    },
  },
  levels: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      offset: { kind: "number", type: "u8", at: 0 },
      size: { kind: "number", type: "u8", at: 8 },
      width: { kind: "number", type: "u4", at: 16 },
      height: { kind: "number", type: "u4", at: 20 },
      rowPitch: { kind: "number", type: "u4", at: 24 },
      rows: { kind: "number", type: "u4", at: 28 },
    },
  },
  clips: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      duration: { kind: "number", type: "f4", at: 4 },
      frameRate: { kind: "number", type: "f4", at: 8 },
      firstFrame: { kind: "number", type: "f4", at: 12 },
      tracks: { kind: "span", table: "tracks", at: 16 },
      events: { kind: "span", table: "events", at: 24 },
    },
  },
  clipDetails: {
    packed: false, parallelTo: "clips", growing: [],
    fields: {
      loops: { kind: "flag", bit: 1, at: 0, default: false },
      properties: { kind: "span", table: "properties", at: 4, default: null },
      valueTracks: { kind: "span", table: "valueTracks", at: 12, default: null },
      rootMotions: { kind: "span", table: "rootMotions", at: 20, default: null },
    },
  },
  tracks: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      node: { kind: "ref", table: "nodes", at: 0 },
      motion: { kind: "choice", values: "Motion", at: 4 },
      morph: { kind: "number", type: "u4", at: 8 },
      interpolation: { kind: "choice", values: "Interpolation", at: 12 },
      times: { kind: "span", table: "times", at: 16 },
      values: { kind: "span", table: "values", at: 24 },
      codes: { kind: "span", table: "codes", at: 32 },
    },
  },
  valueTracks: {
    packed: false, parallelTo: null, growing: ["ownerKind"],
    fields: {
      name: { kind: "text", at: 0 },
      ownerKind: { kind: "choice", values: "ValueOwner", at: 4 },
      owner: { kind: "number", type: "u4", at: 8 },
      custom: { kind: "flag", bit: 1, at: 12 },
      width: { kind: "number", type: "u4", at: 16 },
      interpolation: { kind: "choice", values: "Interpolation", at: 20 },
      times: { kind: "span", table: "times", at: 24 },
      values: { kind: "span", table: "values", at: 32 },
      codes: { kind: "span", table: "codes", at: 40 },
    },
  },
  rootMotions: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      node: { kind: "ref", table: "nodes", at: 0 },
      pivot: { kind: "number", type: "f4", length: 2, at: 4 },
      interpolation: { kind: "choice", values: "Interpolation", at: 12 },
      times: { kind: "span", table: "times", at: 16 },
      values: { kind: "span", table: "values", at: 24 },
      codes: { kind: "span", table: "codes", at: 32 },
    },
  },
  times: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "f4", at: 0 },
    },
  },
  values: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "f4", at: 0 },
    },
  },
  codes: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "u2", at: 0 },
    },
  },
  events: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      time: { kind: "number", type: "f4", at: 4 },
    },
  },
  properties: {
    packed: false, parallelTo: null, growing: [],
    fields: {
      name: { kind: "text", at: 0 },
      type: { kind: "choice", values: "PropertyType", at: 4 },
      depth: { kind: "number", type: "u4", at: 8 },
      text: { kind: "text", at: 12 },
      numbers: { kind: "span", table: "numbers", at: 16 },
    },
  },
  propertyTargets: {
    packed: false, parallelTo: "properties", growing: [],
    fields: {
      node: { kind: "ref", table: "nodes", at: 0, default: null },
    },
  },
  numbers: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "f8", at: 0 },
    },
  },
  texts: {
    packed: true, parallelTo: null, growing: [],
    fields: {
      value: { kind: "number", type: "u1", at: 0 },
    },
  },
  nodePrefabs: {
    packed: false, parallelTo: "nodes", growing: [],
    fields: {
      prefab: { kind: "text", at: 0, default: "" },
    },
  },
};
