/* The examples' frame on Vulkan 1.3, with either direction of viewport.
 * vertex.h and fragment.h hold scene.glsl as SPIR-V. */
#include <vulkan/vulkan.h>

#include "main.h"
#include "fragment.h"
#include "vertex.h"

#define CHECK(call) require((call) == VK_SUCCESS, #call)
#define INFO(type, ...) {.sType = VK_STRUCTURE_TYPE_##type, __VA_ARGS__}

static const VkFormat formats[] = {
    [PAW_FORMAT_FLOAT32X2] = VK_FORMAT_R32G32_SFLOAT,
    [PAW_FORMAT_FLOAT32X3] = VK_FORMAT_R32G32B32_SFLOAT,
    [PAW_FORMAT_FLOAT32X4] = VK_FORMAT_R32G32B32A32_SFLOAT,
    [PAW_FORMAT_UNORM8X4] = VK_FORMAT_R8G8B8A8_UNORM,
    [PAW_FORMAT_UNORM16X2] = VK_FORMAT_R16G16_UNORM,
    [PAW_FORMAT_UNORM16X4] = VK_FORMAT_R16G16B16A16_UNORM,
    [PAW_FORMAT_UINT8X4] = VK_FORMAT_R8G8B8A8_UINT,
    [PAW_FORMAT_UINT16X4] = VK_FORMAT_R16G16B16A16_UINT,
};

typedef struct {
    VkBuffer handle;
    void *mapped;
} buffer;
typedef struct {
    VkImage handle;
    VkImageView view;
} image;

static VkPhysicalDevice adapter;
static VkDevice device;
static VkCommandBuffer commands;
static VkPipelineLayout layout;
static VkPipeline *pipelines;
static VkSampler sampler;
static buffer geometry;
static image color, depth, *textures;

static VkDeviceMemory make_memory(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkMemoryAllocateInfo info = INFO(MEMORY_ALLOCATE_INFO, .allocationSize = needs.size);
    VkPhysicalDeviceMemoryProperties kinds;
    VkDeviceMemory memory;
    vkGetPhysicalDeviceMemoryProperties(adapter, &kinds);
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (kinds.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        info.memoryTypeIndex++;
    CHECK(vkAllocateMemory(device, &info, NULL, &memory));
    return memory;
}

static buffer make_buffer(VkBufferUsageFlags usage, const void *bytes, size_t size) {
    VkBufferCreateInfo info = INFO(BUFFER_CREATE_INFO, .size = size, .usage = usage);
    VkMemoryRequirements needs;
    buffer made;
    CHECK(vkCreateBuffer(device, &info, NULL, &made.handle));
    vkGetBufferMemoryRequirements(device, made.handle, &needs);
    VkDeviceMemory memory = make_memory(needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkBindBufferMemory(device, made.handle, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, size, 0, &made.mapped));
    memcpy(made.mapped, bytes, size);
    return made;
}

/* Waits for all earlier commands. An image is also moved to the general layout, where it stays. */
static void barrier(const VkImageMemoryBarrier *new_image) {
    VkMemoryBarrier all =
        INFO(MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all, 0, NULL, new_image != NULL,
                         new_image);
}

static image make_image(VkFormat format, uint32_t width, uint32_t height, uint32_t levels,
                        VkImageUsageFlags usage) {
    VkImageSubresourceRange range = {format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                                    : VK_IMAGE_ASPECT_COLOR_BIT,
                                     0, levels, 0, 1};
    VkImageCreateInfo info =
        INFO(IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
             .extent = {width, height, 1}, .mipLevels = levels, .arrayLayers = 1, .samples = 1,
             .usage = usage);
    VkMemoryRequirements needs;
    image made;
    CHECK(vkCreateImage(device, &info, NULL, &made.handle));
    vkGetImageMemoryRequirements(device, made.handle, &needs);
    CHECK(vkBindImageMemory(device, made.handle, make_memory(needs, 0), 0));
    VkImageViewCreateInfo view =
        INFO(IMAGE_VIEW_CREATE_INFO, .image = made.handle, .format = format,
             .viewType = VK_IMAGE_VIEW_TYPE_2D, .subresourceRange = range);
    VkImageMemoryBarrier general =
        INFO(IMAGE_MEMORY_BARRIER, .image = made.handle, .subresourceRange = range,
             .newLayout = VK_IMAGE_LAYOUT_GENERAL);
    CHECK(vkCreateImageView(device, &view, NULL, &made.view));
    barrier(&general);
    return made;
}

static VkBufferImageCopy whole(uint32_t mip, uint32_t width, uint32_t height) {
    return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, mip, 0, 1},
                               .imageExtent = {width, height, 1}};
}

static image make_texture(const Texture *texture) {
    image made = make_image(texture->vulkan_format, texture->levels[0].width,
                            texture->levels[0].height, texture->level_count,
                            VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    for (uint32_t i = 0; i < texture->level_count; i++) {
        const Level *level = &texture->levels[i];
        /* A KTX2 level is copied straight from the file's buffer. Any other needs its own. */
        buffer from = level->offset ? geometry
                                : make_buffer(VK_BUFFER_USAGE_TRANSFER_SRC_BIT, level->texels,
                                              level->row_pitch * level->rows);
        VkBufferImageCopy copy = whole(i, level->width, level->height);
        copy.bufferOffset = level->offset;
        vkCmdCopyBufferToImage(commands, from.handle, made.handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                               &copy);
    }
    return made;
}

static void begin(void) {
    VkCommandPoolCreateInfo pool_info = INFO(COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = 0);
    VkCommandBufferAllocateInfo info = INFO(COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1);
    VkCommandBufferBeginInfo begin_info = INFO(COMMAND_BUFFER_BEGIN_INFO, .flags = 0);
    CHECK(vkCreateCommandPool(device, &pool_info, NULL, &info.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &info, &commands));
    CHECK(vkBeginCommandBuffer(commands, &begin_info));
}

static void execute(void) {
    VkSubmitInfo info = INFO(SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands);
    VkQueue queue;
    barrier(NULL);
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}

static void make_device(void) {
    const char *extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    const float priority = 1;
    VkApplicationInfo application = INFO(APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
    VkInstanceCreateInfo instance_info =
        INFO(INSTANCE_CREATE_INFO, .pApplicationInfo = &application);
    VkPhysicalDeviceFeatures features = {.textureCompressionBC = VK_TRUE};
    VkPhysicalDeviceVulkan13Features newer =
        INFO(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .dynamicRendering = VK_TRUE);
    VkDeviceQueueCreateInfo queue =
        INFO(DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority);
    VkDeviceCreateInfo info =
        INFO(DEVICE_CREATE_INFO, .pNext = &newer, .pEnabledFeatures = &features,
             .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue, .enabledExtensionCount = 1,
             .ppEnabledExtensionNames = &extension);
    VkInstance instance;
    uint32_t count = 1;
    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    require(vkEnumeratePhysicalDevices(instance, &count, &adapter) >= 0 && count,
            "finding a device");
    CHECK(vkCreateDevice(adapter, &info, NULL, &device));
}

static void make_layout(void) {
    VkDescriptorSetLayoutBinding bindings[4];
    VkDescriptorSetLayout set;
    VkDescriptorSetLayoutCreateInfo set_info =
        INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 4, .pBindings = bindings,
             .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
    VkPipelineLayoutCreateInfo info =
        INFO(PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set);
    for (uint32_t i = 0; i < 4; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){
            i,
            i < 3 ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
            1, VK_SHADER_STAGE_ALL_GRAPHICS, NULL};
    CHECK(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set));
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
}

static VkPipelineShaderStageCreateInfo make_stage(VkShaderStageFlagBits kind, const uint32_t *code,
                                                  size_t size) {
    VkShaderModuleCreateInfo info =
        INFO(SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code);
    VkPipelineShaderStageCreateInfo stage =
        INFO(PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kind, .pName = "main");
    CHECK(vkCreateShaderModule(device, &info, NULL, &stage.module));
    return stage;
}

static VkPipeline make_pipeline(const Frame *frame, const Draw *draw) {
    const int flipped = !strcmp(frame->target_name, "vulkan_flipped_viewport");
    const float height = frame->height;
    const VkFormat color_format = VK_FORMAT_R8G8B8A8_UNORM;
    VkViewport viewport = {0, flipped ? height : 0, frame->width, flipped ? -height : height, 0, 1};
    VkRect2D scissor = {{0, 0}, {frame->width, frame->height}};
    VkVertexInputBindingDescription bindings[ATTRIBUTES];
    VkVertexInputAttributeDescription attributes[ATTRIBUTES];
    VkPipelineColorBlendAttachmentState opaque = {.colorWriteMask = 15};
    VkPipelineShaderStageCreateInfo stages[] = {
        make_stage(VK_SHADER_STAGE_VERTEX_BIT, vertex, sizeof vertex),
        make_stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment, sizeof fragment)};
    VkGraphicsPipelineCreateInfo info = INFO(
        GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2, .pStages = stages, .layout = layout,
        .pNext = &(VkPipelineRenderingCreateInfo)INFO(
            PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
            .pColorAttachmentFormats = &color_format,
            .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT),
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo)INFO(
            PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, .vertexBindingDescriptionCount = ATTRIBUTES,
            .pVertexBindingDescriptions = bindings, .vertexAttributeDescriptionCount = ATTRIBUTES,
            .pVertexAttributeDescriptions = attributes),
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo)INFO(
            PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = &(VkPipelineViewportStateCreateInfo)INFO(
            PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .pViewports = &viewport,
            .scissorCount = 1, .pScissors = &scissor),
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo)INFO(
            PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1,
            .cullMode = draw->cull ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE,
            .frontFace =
                draw->clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE),
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo)INFO(
            PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1),
        .pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo)INFO(
            PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = VK_TRUE,
            .depthWriteEnable = VK_TRUE,
            .depthCompareOp = frame->reversed_z ? VK_COMPARE_OP_GREATER : VK_COMPARE_OP_LESS),
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo)INFO(
            PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &opaque));
    VkPipeline made;
    for (uint32_t i = 0; i < ATTRIBUTES; i++) {
        bindings[i] = (VkVertexInputBindingDescription){i, draw->attributes[i].stride,
                                                        VK_VERTEX_INPUT_RATE_VERTEX};
        attributes[i] =
            (VkVertexInputAttributeDescription){i, i, formats[draw->attributes[i].format], 0};
    }
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &made));
    return made;
}

static const char *default_target(void) { return "vulkan"; }

static void start(const Frame *frame) {
    VkSamplerCreateInfo linear =
        INFO(SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR,
             .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .maxLod = MAX_LEVELS);
    make_device();
    make_layout();
    begin();
    CHECK(vkCreateSampler(device, &linear, NULL, &sampler));
    geometry = make_buffer(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                               VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
                           frame->bytes, frame->size);
    color = make_image(VK_FORMAT_R8G8B8A8_UNORM, frame->width, frame->height, 1,
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    depth = make_image(VK_FORMAT_D32_SFLOAT, frame->width, frame->height, 1,
                       VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    textures = allocate(frame->texture_count, sizeof *textures);
    pipelines = allocate(frame->draw_count, sizeof *pipelines);
    for (uint32_t i = 0; i < frame->texture_count; i++)
        textures[i] = make_texture(&frame->textures[i]);
    for (uint32_t i = 0; i < frame->draw_count; i++)
        pipelines[i] = make_pipeline(frame, &frame->draws[i]);
    execute();
}

static void submit(const Draw *draw, VkPipeline pipeline) {
    PFN_vkCmdPushDescriptorSetKHR push =
        (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR");
    const uint32_t maps[] = {draw->color_map, draw->normal_map, PALETTE};
    VkDescriptorBufferInfo uniforms = {
        make_buffer(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, &draw->constants, sizeof draw->constants)
            .handle,
        0, VK_WHOLE_SIZE};
    VkDescriptorImageInfo images[3];
    VkWriteDescriptorSet writes[4] = {
        [3] = INFO(WRITE_DESCRIPTOR_SET, .dstBinding = 3, .descriptorCount = 1,
                   .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, .pBufferInfo = &uniforms)};
    for (uint32_t i = 0; i < 3; i++) {
        images[i] =
            (VkDescriptorImageInfo){sampler, textures[maps[i]].view, VK_IMAGE_LAYOUT_GENERAL};
        writes[i] = (VkWriteDescriptorSet)INFO(
            WRITE_DESCRIPTOR_SET, .dstBinding = i, .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .pImageInfo = &images[i]);
    }
    for (uint32_t i = 0; i < ATTRIBUTES; i++)
        vkCmdBindVertexBuffers(commands, i, 1, &geometry.handle,
                               &(VkDeviceSize){draw->attributes[i].offset});
    vkCmdBindIndexBuffer(commands, geometry.handle, draw->index_offset,
                         draw->index_size == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    push(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 4, writes);
    vkCmdDrawIndexed(commands, draw->index_count, 1, 0, 0, 0);
}

static void render(const Frame *frame, uint8_t *pixels) {
    const size_t size = (size_t)frame->width * frame->height * 4;
    buffer readback = make_buffer(VK_BUFFER_USAGE_TRANSFER_DST_BIT, pixels, size);
    VkBufferImageCopy copy = whole(0, frame->width, frame->height);
    VkRenderingAttachmentInfo colors =
        INFO(RENDERING_ATTACHMENT_INFO, .imageView = color.view,
             .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR);
    VkRenderingAttachmentInfo depths = colors;
    VkRenderingInfo info =
        INFO(RENDERING_INFO, .renderArea.extent = {frame->width, frame->height}, .layerCount = 1,
             .colorAttachmentCount = 1, .pColorAttachments = &colors, .pDepthAttachment = &depths);
    depths.imageView = depth.view, depths.clearValue.depthStencil.depth = !frame->reversed_z;
    begin();
    vkCmdBeginRendering(commands, &info);
    for (uint32_t i = 0; i < frame->draw_count; i++) submit(&frame->draws[i], pipelines[i]);
    vkCmdEndRendering(commands);
    barrier(NULL);
    vkCmdCopyImageToBuffer(commands, color.handle, VK_IMAGE_LAYOUT_GENERAL, readback.handle, 1,
                           &copy);
    execute();
    memcpy(pixels, readback.mapped, size);
}
