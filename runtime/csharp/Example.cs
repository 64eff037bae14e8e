// Plays a clip on one rig, and prints where each of its nodes is.
//
//     Example FILE RIG CLIP SECONDS

using System;
using System.Globalization;
using System.IO;
using System.Runtime.InteropServices;
using Southpaw;
using static Southpaw.Paw;

static unsafe class Example {
    // The library keeps pointers, so its memory must be out of the garbage collector's reach.
    static void* Allocate(UIntPtr size) => (void*)Marshal.AllocHGlobal((IntPtr)(long)size);

    static int Fail(string why) {
        Console.Error.WriteLine(why);
        return 1;
    }

    static int Main(string[] arguments) {
        if (arguments.Length != 4) return Fail("Usage: Example FILE RIG CLIP SECONDS");
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        byte[] file = File.ReadAllBytes(arguments[0]);
        void* bytes = Allocate((UIntPtr)file.Length);
        Marshal.Copy(file, 0, (IntPtr)bytes, file.Length);

        var scene = (paw_scene*)Allocate((UIntPtr)sizeof(paw_scene));
        uint result = paw_open(scene, bytes, (UIntPtr)file.Length);
        if (result != PAW_OK) return Fail(Text(paw_result_text(result)));
        paw_node* top = paw_find_node(scene, arguments[1]);
        paw_clip* clip = paw_find_clip(scene, arguments[2]);
        if (top == null || clip == null) return Fail("The file has no such rig or clip.");

        paw_rig* rig = paw_rig_init(Allocate(paw_rig_size(scene, top)), scene, top);
        void* memory = Allocate(paw_rig_clip_size(rig, scene, clip, null));
        paw_rig_clip* prepared = paw_rig_clip_init(memory, rig, scene, clip, null);
        paw_rig_pose* pose = paw_rig_pose_init(Allocate(paw_rig_pose_size(rig)), rig);
        paw_rig_sample(pose, prepared, float.Parse(arguments[3]));
        paw_rig_world_matrices(pose, null);

        for (uint slot = 0; slot < paw_rig_node_count(rig); slot++) {
            paw_node* node = paw_rig_node(rig, slot);
            float* world = paw_rig_world(pose, node);
            string name = Text(paw_text(scene, node->name));
            Console.WriteLine($"{name}: {world[12]} {world[13]} {world[14]}");
        }
        return 0;
    }
}
