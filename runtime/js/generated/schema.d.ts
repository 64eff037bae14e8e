// Made by scripts/build_js.py. MIT licence.

/** Every input of a material, with the factor that it has if a material does not store it. */
export const MATERIAL_INPUTS: { name: InputName; defaultFactor: number[] }[];

export type Value = boolean | number | string | Reference | Value[] | Properties;
export interface Properties {
  [name: string]: Value;
}

/** A property that points at a data-block. `node` is set if that is an object of this file. */
export interface Reference {
  name: string;
  node: Node | null;
}

export interface Indexed {
  /** Its place in its table. */
  readonly index: number;
  /** The names of the attributes that the schema gives it. */
  readonly fieldNames: string[];
}

export type InputName = "base_color" | "alpha" | "metallic" | "roughness" | "normal" | "emission" | "occlusion" | "ior" | "specular" | "specular_tint" | "diffuse_roughness" | "transmission" | "coat" | "coat_roughness" | "coat_ior" | "coat_tint" | "coat_normal" | "sheen" | "sheen_roughness" | "sheen_tint" | "subsurface" | "subsurface_radius" | "subsurface_anisotropy" | "anisotropy" | "anisotropy_rotation" | "thin_film_thickness" | "thin_film_ior" | "absorption";

/** The Blender axis that became +Z. */
export type Forward = "POSITIVE_Y" | "NEGATIVE_Y";

/** How a shader reads 16 floats. */
export type Packing = "ROW_MAJOR" | "COLUMN_MAJOR";

/** The order of a triangle's corners on screen. */
export type Winding = "CLOCKWISE" | "COUNTER_CLOCKWISE";

/** How Blender displays an empty. Other nodes have NONE. */
export type EmptyShape = "NONE" | "PLAIN_AXES" | "ARROWS" | "SINGLE_ARROW" | "CIRCLE" | "CUBE" | "SPHERE" | "CONE" | "IMAGE";

/** What moves a rigid body: nothing, animation or the simulation. */
export type BodyKind = "STATIC" | "KINEMATIC" | "DYNAMIC";

/** The shape of a collider. A HULL is convex. */
export type ColliderShape = "BOX" | "SPHERE" | "CAPSULE" | "CYLINDER" | "CONE" | "HULL" | "MESH";

/** The type of a rigid-body constraint. */
export type JointKind = "FIXED" | "POINT" | "HINGE" | "SLIDER" | "PISTON" | "GENERIC" | "GENERIC_SPRING" | "MOTOR";

/** How control points shape a curve. */
export type CurveKind = "CATMULL_ROM" | "POLY" | "BEZIER" | "NURBS";

/** What a vertex stream holds. */
export type Semantic = "POSITION" | "NORMAL" | "TANGENT" | "UV" | "COLOR" | "JOINTS" | "WEIGHTS";

/** One vertex's element of a stream. Every target's input assembler reads all of these. */
export type Format = "FLOAT32X2" | "FLOAT32X3" | "FLOAT32X4" | "UNORM8X4" | "UNORM16X2" | "UNORM16X4" | "UINT8X4" | "UINT16X4";

/** The numbers of an attribute that is kept for the engine. */
export type AttributeType = "FLOAT32" | "INT32";

/** What follows a stream's scale and offset. */
export type Mapping = "DIRECT" | "OCTAHEDRAL";

/** How stored numbers relate to light. Colours have Rec. 709 primaries; alpha is linear. */
export type ColorSpace = "DATA" | "LINEAR" | "SRGB";

/** A camera's projection. */
export type CameraKind = "PERSPECTIVE" | "ORTHOGRAPHIC";

/** The axis of the picture whose extent a camera fixes. AUTO is the longer one. */
export type Fit = "AUTO" | "HORIZONTAL" | "VERTICAL";

/** A light's shape. RECTANGLE and ELLIPSE are area lights. */
export type LightKind = "SUN" | "POINT" | "SPOT" | "RECTANGLE" | "ELLIPSE";

/** How a material uses alpha. */
export type AlphaMode = "OPAQUE" | "MASK" | "BLEND";

/** An input of a material. */
export type InputKind = "BASE_COLOR" | "ALPHA" | "METALLIC" | "ROUGHNESS" | "NORMAL" | "EMISSION" | "OCCLUSION" | "IOR" | "SPECULAR" | "SPECULAR_TINT" | "DIFFUSE_ROUGHNESS" | "TRANSMISSION" | "COAT" | "COAT_ROUGHNESS" | "COAT_IOR" | "COAT_TINT" | "COAT_NORMAL" | "SHEEN" | "SHEEN_ROUGHNESS" | "SHEEN_TINT" | "SUBSURFACE" | "SUBSURFACE_RADIUS" | "SUBSURFACE_ANISOTROPY" | "ANISOTROPY" | "ANISOTROPY_ROTATION" | "THIN_FILM_THICKNESS" | "THIN_FILM_IOR" | "ABSORPTION";

/** The part of a texel that a texture uses. LUMINANCE has the Rec. 709 weights. */
export type Channel = "RGB" | "RED" | "GREEN" | "BLUE" | "ALPHA" | "LUMINANCE";

/** What lies outside an image. BORDER is transparent black. */
export type Wrap = "REPEAT" | "CLAMP" | "MIRROR" | "BORDER";

/** How texels are interpolated. */
export type Filter = "LINEAR" | "NEAREST" | "CUBIC";

/** The kind of file that an image's bytes are. */
export type Container = "PNG" | "JPEG" | "EXR" | "DDS" | "KTX2";

/** The block compression of an image's levels. */
export type Compression = "NONE" | "BC4" | "BC5" | "BC6H" | "BC7";

/** A custom property's type. A REFERENCE holds the name of a data-block. */
export type PropertyType = "BOOL" | "INT" | "FLOAT" | "TEXT" | "REFERENCE" | "BOOL_ARRAY" | "INT_ARRAY" | "FLOAT_ARRAY" | "GROUP" | "LIST";

/** What a track changes. */
export type Motion = "TRANSLATION" | "ROTATION" | "SCALE" | "MATRIX" | "WEIGHT" | "VISIBLE" | "LENS" | "COLOR" | "POWER";

/** The kind of record that a value track changes. */
export type ValueOwner = "SCENE" | "NODE" | "MATERIAL" | "LIGHT" | "MESH" | "CAMERA";

/** From key to key. CUBIC has two Bezier control points between each pair of keys. */
export type Interpolation = "LINEAR" | "STEP" | "CUBIC";

/** The scene as a whole. There is exactly one. */
export interface Info extends Indexed {
  /** Its name in Blender. */
  readonly name: string;
  /** The Blender axis that became +Z. */
  readonly forward: Forward;
  /** Metres for one Blender unit; already applied. */
  readonly unit: number;
  /** The active camera. */
  readonly camera: Camera | null;
  /** Least and greatest corner of all that is drawn, or zeros. */
  readonly bounds: Float32Array;
  /** Linear radiance of the background; multiplies `environment`. */
  readonly worldColor: Float32Array;
  /** An equirectangular background. */
  readonly environment: Image | null;
  /** Takes a world direction into the image's space. */
  readonly environmentMatrix: Float32Array;
  /** Custom properties. */
  readonly properties: Properties;
}

/** The rules of one graphics API. */
export interface Target extends Indexed {
  /** Such as `d3d11`. */
  readonly name: string;
  /** Clip depth at the near and the far plane. */
  readonly depthRange: Float32Array;
  /** TRANSPOSE is for `v * M` with this `packing`. */
  readonly flipY: boolean;
  /** TRANSPOSE is for `v * M` with this `packing`. */
  readonly transpose: boolean;
  /** TRANSPOSE is for `v * M` with this `packing`. */
  readonly transposeOnCpu: boolean;
  /** Assumed of the shader. HLSL must declare `row_major`. */
  readonly packing: Packing;
  /** Of whatever is not mirrored. */
  readonly frontFace: Winding;
  /** A render target's v is 0.5 + 0.5 * this * clip y / w. */
  readonly textureVSign: number;
  /** Pixels to move the picture left and up. */
  readonly halfPixelOffset: number;
}

/** An object or a bone. Parents come before their children. */
export interface Node extends Indexed {
  /** Its name in Blender. */
  readonly name: string;
  /** An earlier node. */
  readonly parent: Node | null;
  /** How many ancestors it has. */
  readonly depth: number;
  /** A HIDDEN node draws no mesh, light or scatter. */
  readonly mirrored: boolean;
  /** A HIDDEN node draws no mesh, light or scatter. */
  readonly hidden: boolean;
  /** A HIDDEN node draws no mesh, light or scatter. */
  readonly bone: boolean;
  /** A HIDDEN node draws no mesh, light or scatter. */
  readonly sheared: boolean;
  /** A HIDDEN node draws no mesh, light or scatter. */
  readonly shadowOnly: boolean;
  /** A HIDDEN node draws no mesh, light or scatter. */
  readonly noShadow: boolean;
  /** What it draws. */
  readonly mesh: Mesh | null;
  /** One for each submesh of the mesh. */
  readonly materials: Material[];
  /** Deforms the mesh. */
  readonly skin: Skin | null;
  /** One for each morph of the mesh. */
  readonly weights: Float32Array;
  /** Looks along local +Z. */
  readonly camera: Camera | null;
  /** Shines along local +Z. */
  readonly light: Light | null;
  /** The collections that hold it. */
  readonly collections: Collection[];
  /** Custom properties. */
  readonly properties: Properties;
  /** Relative to the parent, in the stored pose. */
  readonly local: Float32Array;
  /** `local` times the parent's `world`. */
  readonly world: Float32Array;
  /** Relative to the parent, where a clip has no track for it. */
  readonly rest: Float32Array;
  /** Of `rest`. */
  readonly translation: Float32Array;
  /** Of `rest`, as x, y, z, w. */
  readonly rotation: Float32Array;
  /** Of `rest`. The three parts make up `rest` unless it is SHEARED. */
  readonly scale: Float32Array;
  /** Holds its mesh and scatters in the stored world; or is its origin. */
  readonly bounds: Float32Array;
}

/** The shape of an empty, for triggers and markers. */
export interface Node extends Indexed {
  /** Blender's Display As. */
  readonly shape: EmptyShape;
  /** Half its extent, in the node's space. */
  readonly size: number;
}

/** Many copies of one mesh, light or set of colliders. */
export interface Scatter extends Indexed {
  /** An instance's world matrix is its own times this node's. */
  readonly node: Node;
  /** MIRRORED is of the instances' world matrices. */
  readonly mirrored: boolean;
  /** MIRRORED is of the instances' world matrices. */
  readonly shadowOnly: boolean;
  /** MIRRORED is of the instances' world matrices. */
  readonly noShadow: boolean;
  /** What it draws. */
  readonly mesh: Mesh | null;
  /** One for each submesh of the mesh. */
  readonly materials: Material[];
  /** Shines along local +Z. */
  readonly light: Light | null;
  /** At least one. */
  readonly instances: Float32Array;
}

/** The engine's own data on a scatter. */
export interface Scatter extends Indexed {
  /** Each has a value for every instance. */
  readonly attributes: Attribute[];
}

/** A collection. Parents come before their children. */
export interface Collection extends Indexed {
  /** Its name in Blender. */
  readonly name: string;
  /** The first collection that holds it. */
  readonly parent: Collection | null;
  /** Custom properties. */
  readonly properties: Properties;
}

/** Indexed triangles, clockwise from the front. */
export interface Mesh extends Indexed {
  /** Of all submeshes and levels of detail. */
  readonly indices: Uint8Array;
  /** Its name in Blender. */
  readonly name: string;
  /** Elements in each stream. */
  readonly vertexCount: number;
  /** Indices in `indices`. */
  readonly indexCount: number;
  /** Bytes in an index: 2 or 4. */
  readonly indexSize: number;
  /** Every JOINTS value is less. 0 for a mesh without them. */
  readonly jointCount: number;
  /** The first holds the positions. */
  readonly streams: Stream[];
  /** At full detail, one for each material. */
  readonly submeshes: Submesh[];
  /** The coarser levels, finest first. */
  readonly lods: Lod[];
  /** Morph targets. */
  readonly morphs: Morph[];
  /** Least and greatest corner of the stored positions. */
  readonly bounds: Float32Array;
  /** Custom properties. */
  readonly properties: Properties;
  /** Zero. */
  readonly reserved: number;
}

/** One vertex attribute, ready for a vertex buffer. */
export interface Stream extends Indexed {
  /** `stride` bytes for each vertex. */
  readonly data: Uint8Array;
  /** Of the UV set or colour attribute; for tangents, of their UV set. */
  readonly name: string;
  /** The first UV or COLOR stream is the mesh's default. */
  readonly semantic: Semantic;
  /** Of one element. */
  readonly format: Format;
  /** Bytes from one element to the next. */
  readonly stride: number;
  /** DATA unless it holds colours. */
  readonly colorSpace: ColorSpace;
  /** OCTAHEDRAL unfolds x and y into a unit vector. */
  readonly mapping: Mapping;
  /** Multiplies what the input assembler reads. */
  readonly scale: Float32Array;
  /** Is then added. */
  readonly offset: Float32Array;
  /** The most that quantising changed any decoded component. */
  readonly error: number;
  /** Zero. */
  readonly reserved: number;
}

/** The triangles of one draw call. */
export interface Submesh extends Indexed {
  /** A multiple of 3. */
  readonly firstIndex: number;
  /** A multiple of 3. It can be 0 in a mesh with levels of detail. */
  readonly indexCount: number;
}

/** A coarser level of a mesh, on the same streams. */
export interface Lod extends Indexed {
  /** As many as at full detail, for the same materials. */
  readonly submeshes: Submesh[];
  /** Metres, in the mesh's space, by which it departs from full detail. */
  readonly error: number;
}

/** A sparse morph target. It applies before the skin. */
export interface Morph extends Indexed {
  /** The vertices that it changes: rising uint32. */
  readonly vertices: Uint8Array;
  /** Three float32 for each, added times the weight. */
  readonly positions: Uint8Array;
  /** The same for normals, which are then normalised. */
  readonly normals: Uint8Array;
  /** Its name in Blender. */
  readonly name: string;
  /** Vertices that it changes. */
  readonly count: number;
  /** The ends of its slider in Blender. */
  readonly range: Float32Array;
}

/** The engine's own data on a mesh. */
export interface Mesh extends Indexed {
  /** Each has a value for every vertex. */
  readonly attributes: Attribute[];
}

/** An attribute or vertex group, in Blender's own axes. */
export interface Attribute extends Indexed {
  /** `components` numbers of four bytes for each vertex or instance. */
  readonly data: Uint8Array;
  /** Its name in Blender. */
  readonly name: string;
  /** Of each number. */
  readonly type: AttributeType;
  /** From 1 to 16. */
  readonly components: number;
  /** Zero. */
  readonly reserved: number;
}

/** Takes a mesh into the world, in place of its node's matrix. */
export interface Skin extends Indexed {
  /** The node that holds the bones. */
  readonly armature: Node;
  /** FLOATING: the mesh first goes into the armature's space. */
  readonly floating: boolean;
  /** What the JOINTS streams index. At least one. */
  readonly joints: Joint[];
}

/** A skinning matrix is `inverse_bind` times the node's world. */
export interface Joint extends Indexed {
  /** A bone, or the armature for vertices that no bone moves. */
  readonly node: Node;
  /** From the mesh (if FLOATING, the armature) to the joint. */
  readonly inverseBind: Float32Array;
}

/** More about a node that is a bone. */
export interface Node extends Indexed {
  /** Metres from its head to its tail, at rest; 0 for other nodes. */
  readonly length: number;
}

/** A named set of bones, to mask clips with. */
export interface BoneCollection extends Indexed {
  /** Its name in Blender. */
  readonly name: string;
  /** The node that holds the bones. */
  readonly armature: Node;
  /** With those of the collections within it, rising. */
  readonly bones: Node[];
}

/** Where each joint acts on a mesh. */
export interface Mesh extends Indexed {
  /** One for each joint. The mesh's `bounds` stand for any that is missing. */
  readonly jointBoxes: Float32Array;
}

/** How far a morph moves vertices at weight 1. */
export interface Morph extends Indexed {
  /** At most 0, or 1 if the file does not say. */
  readonly leastOffset: Float32Array;
  /** At least 0, or -1 if it does not say. */
  readonly greatestOffset: Float32Array;
}

/** A camera. It has its node's name. */
export interface Camera extends Indexed {
  /** Where it stands. */
  readonly node: Node;
  /** Its projection. */
  readonly kind: CameraKind;
  /** The axis that `sensor`, or an orthographic `lens`, spans. */
  readonly fit: Fit;
  /** Focal length in millimetres; if orthographic, extent in metres. */
  readonly lens: number;
  /** Millimetres. */
  readonly sensor: number;
  /** Of the picture's centre, right and up, in fitted extents. */
  readonly shift: Float32Array;
  /** Width over height of the scene's picture, with pixel aspect. */
  readonly aspect: number;
  /** Metres to the near and the far plane. */
  readonly clipRange: Float32Array;
  /** From the world to the camera, in the stored pose. */
  readonly view: Float32Array;
  /** One for each target, in their order. */
  readonly projections: Float32Array;
}

/** A camera's focus and properties. */
export interface Camera extends Indexed {
  /** Its switch. */
  readonly depthOfField: boolean;
  /** Metres along its view to what is sharp. */
  readonly focusDistance: number;
  /** Its aperture: the focal length over the opening's diameter. */
  readonly fstop: number;
  /** Custom properties. */
  readonly properties: Properties;
}

/** A light. */
export interface Light extends Indexed {
  /** Its name in Blender. */
  readonly name: string;
  /** Its shape. */
  readonly kind: LightKind;
  /** Its switches. */
  readonly shadows: boolean;
  /** Linear; multiplies `power`. */
  readonly color: Float32Array;
  /** Radiant watts; for a sun, watts per square metre. */
  readonly power: number;
  /** Metres, of a point or spot. */
  readonly radius: number;
  /** Metres along local X and Y, of an area light. */
  readonly size: Float32Array;
  /** The whole of a sun's disc, a spot's cone or an area light's spread. */
  readonly angle: number;
  /** The share of a spot's cone over which it fades. */
  readonly blend: number;
  /** Custom properties. */
  readonly properties: Properties;
}

/** How far a light reaches. */
export interface Light extends Indexed {
  /** Metres, from its Custom Distance; 0 for no limit. */
  readonly range: number;
}

/** What a node is to a physics engine. */
export interface Node extends Indexed {
  /** Without one, its colliders do not move. */
  readonly body: Body | null;
  /** Together they make its shape. */
  readonly colliders: Collider[];
  /** Connects two other nodes. */
  readonly joint: BodyJoint | null;
}

/** The colliders of a scatter. */
export interface Scatter extends Indexed {
  /** Each instance has all of them. */
  readonly colliders: Collider[];
}

/** The world that bodies move in. */
export interface Info extends Indexed {
  /** Metres per second squared. */
  readonly gravity: Float32Array;
}

/** A rigid body. Its centre of mass is its node's origin. */
export interface Body extends Indexed {
  /** What moves it. */
  readonly kind: BodyKind;
  /** Its switches. */
  readonly sleeps: boolean;
  /** Its switches. */
  readonly startsAsleep: boolean;
  /** Kilograms; 0 if it is passive. */
  readonly mass: number;
  /** A contact has the product of the two bodies'. */
  readonly friction: number;
  /** A contact has the product of the two bodies'. */
  readonly restitution: number;
  /** The share of its velocity that it loses in a second. */
  readonly linearDamping: number;
  /** The share of its spin that it loses in a second. */
  readonly angularDamping: number;
  /** Bits. Two bodies collide if they have one in common. */
  readonly groups: number;
  /** 1 if it may move along, then turn about, a world axis; or 0. */
  readonly freedom: Float32Array;
}

/** A shape that is centred on its origin, and stands on Y. */
export interface Collider extends Indexed {
  /** A cone's tip points up. */
  readonly shape: ColliderShape;
  /** Of the whole shape, before any scale of its matrices. */
  readonly halfExtents: Float32Array;
  /** Metres by which contact begins outside the shape. */
  readonly margin: number;
  /** Of a HULL or MESH. */
  readonly mesh: CollisionMesh | null;
  /** Into its node's space. A HULL or MESH is there already. */
  readonly local: Float32Array;
}

/** The triangles of a collider. */
export interface CollisionMesh extends Indexed {
  /** Its vertices. */
  readonly positions: Float32Array;
  /** Three for each triangle, clockwise. */
  readonly indices: Uint32Array;
}

/** How the second body may move against the first: along the joint's axes, then about them. */
export interface BodyJoint extends Indexed {
  /** The limits follow from it. */
  readonly kind: JointKind;
  /** Its switches. */
  readonly enabled: boolean;
  /** Its switches. */
  readonly collides: boolean;
  /** A node with a body. */
  readonly first: Node;
  /** A node with a body. */
  readonly second: Node;
  /** From the joint's space into the first node's. */
  readonly firstFrame: Float32Array;
  /** From the joint's space into the second node's. */
  readonly secondFrame: Float32Array;
  /** Metres and radians; 0 if locked, and minus infinity if free. */
  readonly lower: Float32Array;
  /** Metres and radians; 0 if locked, and infinity if free. */
  readonly upper: Float32Array;
  /** Of a spring that pulls towards 0; or 0 for none. */
  readonly stiffness: Float32Array;
  /** Of that spring. */
  readonly damping: Float32Array;
  /** What a motor aims for, in metres or radians per second. */
  readonly velocity: Float32Array;
  /** Of that motor; or 0 for none. */
  readonly maxImpulse: Float32Array;
  /** Newton seconds that break it; or infinity. */
  readonly breakingImpulse: number;
}

/** What a node has besides triangles. */
export interface Node extends Indexed {
  /** Its splines, hair and chains of loose edges. */
  readonly curves: Curve[];
  /** Its point cloud and loose vertices. */
  readonly points: Point[];
}

/** One spline. */
export interface Curve extends Indexed {
  /** How its controls shape it. */
  readonly kind: CurveKind;
  /** Its switches. */
  readonly closed: boolean;
  /** Of a NURBS curve; else 0. */
  readonly order: number;
  /** Of its line, in the node's space. */
  readonly length: number;
  /** The points that the artist placed. */
  readonly controls: CurveControl[];
  /** At least one. A closed line ends with its first. */
  readonly line: CurvePoint[];
}

/** A control point of a curve. */
export interface CurveControl extends Indexed {
  /** In the node's space. */
  readonly position: Float32Array;
  /** The Bezier handle before it; else its position. */
  readonly left: Float32Array;
  /** The Bezier handle after it; else its position. */
  readonly right: Float32Array;
  /** Radians about the direction of the curve. */
  readonly tilt: number;
  /** Metres for hair and for curves from nodes; else Blender's factor. */
  readonly radius: number;
  /** Its pull on a NURBS curve; else 1. */
  readonly weight: number;
}

/** A corner of the line that a curve evaluates to. */
export interface CurvePoint extends Indexed {
  /** In the node's space. */
  readonly position: Float32Array;
  /** Radians about the direction of the curve. */
  readonly tilt: number;
  /** Metres for hair and for curves from nodes; else Blender's factor. */
  readonly radius: number;
  /** Along the line from its start. */
  readonly distance: number;
}

/** A point of a point cloud, or a loose vertex. */
export interface Point extends Indexed {
  /** In the node's space. */
  readonly position: Float32Array;
  /** Metres; 0 for a vertex. */
  readonly radius: number;
}

/** A metallic-roughness surface. Maps multiply factors. */
export interface Material extends Indexed {
  /** Its name in Blender; empty for faces without a material. */
  readonly name: string;
  /** Its switches. */
  readonly cullBackFaces: boolean;
  /** Its switches. */
  readonly vertexColor: boolean;
  /** Its switches. */
  readonly vertexAlpha: boolean;
  /** Its switches. */
  readonly vertexEmission: boolean;
  /** Its switches. */
  readonly unlit: boolean;
  /** Its switches. */
  readonly baked: boolean;
  /** The linear colour of the diffuse part, or of the metal. */
  readonly baseColor: Float32Array;
  /** Opacity. */
  readonly alpha: number;
  /** The share that is metal. */
  readonly metallic: number;
  /** The root of GGX's alpha. */
  readonly roughness: number;
  /** Index of refraction, of the part that is not metal. */
  readonly ior: number;
  /** Multiplies the reflectance that `ior` gives head-on. */
  readonly specular: number;
  /** Linear radiance, with Blender's strength in it. */
  readonly emission: Float32Array;
  /** The Normal Map node's strength. */
  readonly normalStrength: number;
  /** Occlusion is 1 + this * (texel - 1). */
  readonly occlusionStrength: number;
  /** How alpha is used. */
  readonly alphaMode: AlphaMode;
  /** MASK discards where alpha is less. */
  readonly alphaCutoff: number;
  /** The COLOR stream to multiply in; empty for the default. */
  readonly colorSet: string;
  /** The TANGENT stream for normal maps and anisotropy; empty for the default. */
  readonly tangentSet: string;
  /** Its texture. */
  readonly baseColorMap: Texture | null;
  /** Its texture. */
  readonly alphaMap: Texture | null;
  /** Its texture. */
  readonly metallicMap: Texture | null;
  /** Its texture. */
  readonly roughnessMap: Texture | null;
  /** Its texture. */
  readonly normalMap: Texture | null;
  /** Its texture. */
  readonly emissionMap: Texture | null;
  /** Its texture. */
  readonly occlusionMap: Texture | null;
  /** Custom properties. */
  readonly properties: Properties;
}

/** The rest of a material. */
export interface Material extends Indexed {
  /** The inputs that the material's own record cannot hold. */
  readonly inputs: Input[];
  /** Images for the engine's own shader. */
  readonly extraTextures: ExtraTexture[];
}

/** One input of a material. An absent one has its default. */
export interface Input extends Indexed {
  /** Which input it is. */
  readonly kind: InputKind;
  /** A single number stands three times. */
  readonly factor: Float32Array;
  /** Its texture. */
  readonly map: Texture | null;
}

/** An image that no input reads. */
export interface ExtraTexture extends Indexed {
  /** The label of its Image Texture node. */
  readonly name: string;
  /** Its texture. */
  readonly map: Texture;
}

/** How a material samples an image. */
export interface Texture extends Indexed {
  /** What it samples. */
  readonly image: Image;
  /** Taken after the colour space is decoded. */
  readonly channel: Channel;
  /** The UV stream; empty for the default. */
  readonly uvSet: string;
  /** The image is sampled at (u, v, 1) times this. */
  readonly transform: Float32Array;
  /** On both axes. */
  readonly wrap: Wrap;
  /** Between texels. */
  readonly filter: Filter;
}

/** An image file, top row first, with straight alpha. */
export interface Image extends Indexed {
  /** The whole file; empty if it lies at `path`. */
  readonly data: Uint8Array;
  /** Its name in Blender. */
  readonly name: string;
  /** Relative to the .paw, with forward slashes; empty if embedded. */
  readonly path: string;
  /** Bytes in the file, wherever it lies. */
  readonly fileSize: number;
  /** The kind of file. */
  readonly container: Container;
  /** Pixels. */
  readonly width: number;
  /** Pixels. */
  readonly height: number;
  /** Of red, green and blue. */
  readonly colorSpace: ColorSpace;
  /** NONE unless it is DDS or KTX2. */
  readonly compression: Compression;
  /** The DXGI_FORMAT of its levels, or 0. */
  readonly dxgiFormat: number;
  /** Their VkFormat, or 0. */
  readonly vulkanFormat: number;
  /** Their OpenGL internal format, or 0. */
  readonly openglFormat: number;
  /** The mip chain of a compressed image, largest first. */
  readonly levels: Level[];
}

/** One mip level. */
export interface Level extends Indexed {
  /** From the start of the image's file. */
  readonly offset: number;
  /** Bytes: `row_pitch` times `rows`. */
  readonly size: number;
  /** Pixels. */
  readonly width: number;
  /** Pixels. */
  readonly height: number;
  /** Bytes in one row of 4 by 4 blocks. */
  readonly rowPitch: number;
  /** Rows of blocks. */
  readonly rows: number;
}

/** An animation. Whatever has no track in it is at rest. */
export interface Clip extends Indexed {
  /** Its name in Blender. */
  readonly name: string;
  /** Seconds. Time starts at 0. */
  readonly duration: number;
  /** Blender's frames in a second. */
  readonly frameRate: number;
  /** Blender's frame at time 0. */
  readonly firstFrame: number;
  /** What it changes. */
  readonly tracks: Track[];
  /** In order of time. */
  readonly events: Event[];
}

/** More about a clip. */
export interface Clip extends Indexed {
  /** LOOPS: its action has Cyclic Animation on. */
  readonly loops: boolean;
  /** Custom properties. */
  readonly properties: Properties;
  /** What it changes besides nodes. */
  readonly valueTracks: ValueTrack[];
  /** One for each rig that travels in it. */
  readonly rootMotions: RootMotion[];
}

/** The keys of one value. The first and last hold outside them. */
export interface Track extends Indexed {
  /** Whose value it is. */
  readonly node: Node;
  /** Which value. A MATRIX replaces the three parts. */
  readonly motion: Motion;
  /** For a WEIGHT, which of the node's weights. */
  readonly morph: number;
  /** A rotation is normalised afterwards. */
  readonly interpolation: Interpolation;
  /** At least one. Two equal times make a jump. */
  readonly times: Float32Array;
  /** Row after row; with `codes`, a row of offsets and of steps. */
  readonly values: Float32Array;
  /** Empty, or row after row: a value is offset + step * code. */
  readonly codes: Uint16Array;
}

/** The keys of a material input, a texture's transform, the world's colour or a property. */
export interface ValueTrack extends Indexed {
  /** An input such as `roughness`, the same with `_transform` for its map's, `world_color`, or a custom property's key. */
  readonly name: string;
  /** The table of its owner. */
  readonly ownerKind: ValueOwner;
  /** The owner's index in that table; 0 for the SCENE. */
  readonly owner: number;
  /** CUSTOM: it is a custom property. */
  readonly custom: boolean;
  /** Numbers in a key, from 1 to 16. */
  readonly width: number;
  /** A rotation is normalised afterwards. */
  readonly interpolation: Interpolation;
  /** At least one. Two equal times make a jump. */
  readonly times: Float32Array;
  /** Row after row; with `codes`, a row of offsets and of steps. */
  readonly values: Float32Array;
  /** Empty, or row after row: a value is offset + step * code. */
  readonly codes: Uint16Array;
}

/** The travel taken out of a rig's tracks. A key is world x, z and an angle about +Y, all 0 at time 0. */
export interface RootMotion extends Indexed {
  /** The armature. */
  readonly node: Node;
  /** The world x and z to turn about, before moving by x and z. */
  readonly pivot: Float32Array;
  /** A rotation is normalised afterwards. */
  readonly interpolation: Interpolation;
  /** At least one. Two equal times make a jump. */
  readonly times: Float32Array;
  /** Row after row; with `codes`, a row of offsets and of steps. */
  readonly values: Float32Array;
  /** Empty, or row after row: a value is offset + step * code. */
  readonly codes: Uint16Array;
}

/** A marker in a clip. */
export interface Event extends Indexed {
  /** Its name in Blender. */
  readonly name: string;
  /** Seconds. */
  readonly time: number;
}

/** A custom property. Members follow their GROUP or LIST. */
export interface Property extends Indexed {
  /** Its key; empty in a LIST. */
  readonly name: string;
  /** Its type. */
  readonly type: PropertyType;
  /** Groups and lists around it. */
  readonly depth: number;
  /** A TEXT or REFERENCE. */
  readonly text: string;
  /** One for a BOOL, INT or FLOAT; any for an array. */
  readonly numbers: Float64Array;
}

/** What a REFERENCE to an object points at. */
export interface Property extends Indexed {
  /** In the nearest copy of a collection instance. */
  readonly node: Node | null;
}

/** The prefab that a node places. */
export interface Node extends Indexed {
  /** A .paw to draw in the node's space, from this file's folder; or empty. */
  readonly prefab: string;
}

export interface Tables {
  readonly targets: Target[];
  readonly nodes: Node[];
  readonly scatters: Scatter[];
  readonly collections: Collection[];
  readonly meshes: Mesh[];
  readonly streams: Stream[];
  readonly submeshes: Submesh[];
  readonly lods: Lod[];
  readonly morphs: Morph[];
  readonly attributes: Attribute[];
  readonly skins: Skin[];
  readonly joints: Joint[];
  readonly boneCollections: BoneCollection[];
  readonly cameras: Camera[];
  readonly lights: Light[];
  readonly bodies: Body[];
  readonly colliders: Collider[];
  readonly collisionMeshes: CollisionMesh[];
  readonly bodyJoints: BodyJoint[];
  readonly curves: Curve[];
  readonly curveControls: CurveControl[];
  readonly curvePoints: CurvePoint[];
  readonly points: Point[];
  readonly materials: Material[];
  readonly inputs: Input[];
  readonly extraTextures: ExtraTexture[];
  readonly textures: Texture[];
  readonly images: Image[];
  readonly levels: Level[];
  readonly clips: Clip[];
  readonly tracks: Track[];
  readonly valueTracks: ValueTrack[];
  readonly rootMotions: RootMotion[];
  readonly events: Event[];
  readonly properties: Property[];
}
