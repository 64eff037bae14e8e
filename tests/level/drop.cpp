// Builds a Bullet world from a .paw file alone, lets it run, and prints where each body ends.
//
//     drop FILE SECONDS

#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"

static btVector3 vector(const float *numbers) { return {numbers[0], numbers[1], numbers[2]}; }

static btVector3 scale_of(const float *matrix) {
    return {vector(matrix).length(), vector(matrix + 4).length(), vector(matrix + 8).length()};
}

// Takes the scale out of a matrix, and a mirror out of its X axis.
static btTransform rigid(const float *matrix) {
    btVector3 y = vector(matrix + 4).normalized(), z = vector(matrix + 8).normalized();
    btVector3 x = y.cross(z).normalized();
    return btTransform(btMatrix3x3(x, z.cross(x), z).transpose(), vector(matrix + 12));
}

static btCollisionShape *primitive(uint32_t shape, const btVector3 &half) {
    switch (shape) {
    case PAW_COLLIDER_SHAPE_BOX: return new btBoxShape(half);
    case PAW_COLLIDER_SHAPE_SPHERE: return new btSphereShape(half.x());
    case PAW_COLLIDER_SHAPE_CAPSULE: return new btCapsuleShape(half.x(), 2 * (half.y() - half.x()));
    case PAW_COLLIDER_SHAPE_CYLINDER: return new btCylinderShape(half);
    default: return new btConeShape(half.x(), 2 * half.y());
    }
}

static void add_collider(btCompoundShape *compound, const paw_scene *scene, const paw_node *node,
                         const paw_collider *collider) {
    float world[16];
    paw_multiply(world, collider->local, node->world);
    btTransform into_body = rigid(node->world).inverse();
    const paw_collision_mesh *mesh = paw_collision_mesh_at(scene, collider->mesh);
    if (!mesh) {
        btCollisionShape *shape =
            primitive(collider->shape, vector(collider->half_extents) * scale_of(world));
        if (collider->shape == PAW_COLLIDER_SHAPE_CONE) shape->setMargin(collider->margin);
        compound->addChildShape(into_body * rigid(world), shape);
        return;
    }
    std::vector<btVector3> corners;
    for (uint32_t i = 0; i < mesh->indices.count; i++) {
        uint32_t index = *paw_collision_index_at(scene, mesh->indices.first + i);
        const float *p = paw_collision_position_at(scene, mesh->positions.first + index);
        corners.push_back(into_body * (vector(world) * p[0] + vector(world + 4) * p[1] +
                                       vector(world + 8) * p[2] + vector(world + 12)));
    }
    btCollisionShape *shape;
    float margin = collider->margin;
    if (collider->shape == PAW_COLLIDER_SHAPE_HULL) {
        // A hull without a margin of its own has its corners rounded, as Bullet's boxes do.
        float rounding = margin > 0 ? 0 : CONVEX_DISTANCE_MARGIN;
        btConvexHullComputer inner;
        inner.compute(corners[0], sizeof(btVector3), (int)corners.size(), rounding, 0);
        shape = new btConvexHullShape(inner.vertices[0], inner.vertices.size());
        margin += rounding;
    } else {
        btTriangleMesh *triangles = new btTriangleMesh;
        for (size_t i = 0; i < corners.size(); i += 3)
            triangles->addTriangle(corners[i], corners[i + 1], corners[i + 2]);
        shape = new btBvhTriangleMeshShape(triangles, true);
    }
    shape->setMargin(margin);
    compound->addChildShape(btTransform::getIdentity(), shape);
}

static btRigidBody *make_body(const paw_scene *scene, const paw_node *node) {
    const paw_node_physics *physics = paw_node_physics_of(scene, node);
    if (!physics->colliders.count) return nullptr;
    btCompoundShape *shape = new btCompoundShape;
    for (uint32_t i = 0; i < physics->colliders.count; i++)
        add_collider(shape, scene, node, paw_collider_at(scene, physics->colliders.first + i));
    const paw_body *body = paw_body_at(scene, physics->body);
    float mass = body && body->kind == PAW_BODY_KIND_DYNAMIC ? body->mass : 0;
    btRigidBody::btRigidBodyConstructionInfo settings(mass, nullptr, shape);
    settings.m_startWorldTransform = rigid(node->world);
    if (mass > 0) shape->calculateLocalInertia(mass, settings.m_localInertia);
    btRigidBody *made = new btRigidBody(settings);
    made->setActivationState(DISABLE_DEACTIVATION);
    if (body) {
        made->setFriction(body->friction);
        made->setRestitution(body->restitution);
        made->setDamping(body->linear_damping, body->angular_damping);
        made->setLinearFactor(vector(body->freedom));
        made->setAngularFactor(vector(body->freedom + 3));
    }
    made->setUserIndex(body ? (int)body->groups : -1);
    return made;
}

static btTransform frame_in_body(const paw_scene *scene, uint32_t index, const float *frame) {
    const paw_node *node = paw_node_at(scene, index);
    float world[16];
    paw_multiply(world, frame, node->world);
    return rigid(node->world).inverse() * rigid(world);
}

static btTypedConstraint *make_joint(const paw_scene *scene, const paw_body_joint *joint,
                                     const std::vector<btRigidBody *> &bodies) {
    auto *made = new btGeneric6DofSpring2Constraint(
        *bodies[joint->first], *bodies[joint->second],
        frame_in_body(scene, joint->first, joint->first_frame),
        frame_in_body(scene, joint->second, joint->second_frame), RO_XZY);
    for (int axis = 0; axis < 6; axis++) {
        float lower = joint->lower[axis], upper = joint->upper[axis];
        if (std::isinf(lower)) made->setLimit(axis, 1, -1);
        else if (axis < 3) made->setLimit(axis, lower, upper);
        else made->setLimit(axis, -upper, -lower);  // Bullet measures the first body's turn.
    }
    return made;
}

struct SharedGroup : btOverlapFilterCallback {
    static int groups(btBroadphaseProxy *proxy) {
        return static_cast<btCollisionObject *>(proxy->m_clientObject)->getUserIndex();
    }
    bool needBroadphaseCollision(btBroadphaseProxy *a, btBroadphaseProxy *b) const override {
        return (groups(a) & groups(b)) && (a->m_collisionFilterGroup & b->m_collisionFilterMask);
    }
};

int main(int count, char **arguments) {
    if (count != 3) return 2;
    std::ifstream file(arguments[1], std::ios::binary);
    std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    paw_scene scene;
    if (paw_open(&scene, bytes.data(), bytes.size()) || paw_check(&scene)) return 1;

    auto *settings = new btDefaultCollisionConfiguration;
    auto *world = new btDiscreteDynamicsWorld(new btCollisionDispatcher(settings),
                                              new btDbvtBroadphase,
                                              new btSequentialImpulseConstraintSolver, settings);
    world->getPairCache()->setOverlapFilterCallback(new SharedGroup);
    world->setGravity(vector(paw_info_physics_of(&scene, scene.info)->gravity));
    std::vector<btRigidBody *> bodies;
    for (uint32_t i = 0; const paw_node *node = paw_node_at(&scene, i); i++) {
        bodies.push_back(make_body(&scene, node));
        if (bodies.back()) world->addRigidBody(bodies.back());
    }
    for (uint32_t i = 0; const paw_body_joint *joint = paw_body_joint_at(&scene, i); i++)
        world->addConstraint(make_joint(&scene, joint, bodies), !(joint->flags & PAW_JOINT_COLLIDES));

    for (int step = 0; step < std::atoi(arguments[2]) * 240; step++)
        world->stepSimulation(1.0f / 240, 0);
    for (uint32_t i = 0; i < bodies.size(); i++) {
        if (!bodies[i] || bodies[i]->isStaticObject()) continue;
        btVector3 place = bodies[i]->getWorldTransform().getOrigin();
        std::printf("%u %f %f %f\n", i, place.x(), place.y(), place.z());
    }
}
