//===- SanitizerHeadersTest.cpp - Adapter/Sanitizer.h is right ------------===//

#include "Adapter/Sanitizer.h"
#include "Measure/Log.h"
#include <gtest/gtest.h>
#include <sanitizer.h>

namespace cudatidy::rt::sanitizer {
namespace {

#define SAME_FIELD(Ours, Field, Theirs, TheirField)                            \
  EXPECT_EQ(offsetof(Ours, Field), offsetof(Theirs, TheirField))
#define SAME(Ours, Theirs) EXPECT_EQ(int{Ours}, int{SANITIZER_##Theirs})

TEST(SanitizerHeaders, HaveTheSameFields) {
  SAME_FIELD(CallData, IsExit, Sanitizer_CallbackData, callbackSite);
  SAME_FIELD(CallData, Arguments, Sanitizer_CallbackData, functionParams);
  SAME_FIELD(CallData, Status, Sanitizer_CallbackData, functionReturnValue);
  SAME_FIELD(CallData, Context, Sanitizer_CallbackData, context);
  SAME_FIELD(ContextData, Context, Sanitizer_ResourceContextData, context);
  SAME_FIELD(ModuleData, Context, Sanitizer_ResourceModuleData, context);
  SAME_FIELD(ModuleData, Module, Sanitizer_ResourceModuleData, module);
  SAME_FIELD(ModuleData, CubinSize, Sanitizer_ResourceModuleData, cubinSize);
  SAME_FIELD(ModuleData, Cubin, Sanitizer_ResourceModuleData, pCubin);
  SAME_FIELD(LaunchData, StreamHandle, Sanitizer_LaunchData, hStream);
  SAME_FIELD(LaunchData, Module, Sanitizer_LaunchData, module);
  SAME_FIELD(LaunchData, Function, Sanitizer_LaunchData, function);
  SAME_FIELD(LaunchData, Name, Sanitizer_LaunchData, functionName);
  SAME_FIELD(LaunchData, LaunchHandle, Sanitizer_LaunchData, hLaunch);
  SAME_FIELD(NodeData, Node, Sanitizer_GraphNodeLaunchData, node);
  SAME_FIELD(NodeData, Type, Sanitizer_GraphNodeLaunchData, nodeType);
  SAME_FIELD(NodeData, Launch, Sanitizer_GraphNodeLaunchData, launchData);
}

TEST(SanitizerHeaders, HaveTheSameNumbers) {
  SAME(DriverDomain, CB_DOMAIN_DRIVER_API);
  SAME(RuntimeDomain, CB_DOMAIN_RUNTIME_API);
  SAME(ResourceDomain, CB_DOMAIN_RESOURCE);
  SAME(LaunchDomain, CB_DOMAIN_LAUNCH);
  SAME(GraphDomain, CB_DOMAIN_GRAPHS);
  SAME(ContextCreated, CBID_RESOURCE_CONTEXT_CREATION_FINISHED);
  SAME(ContextEnding, CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
  SAME(ModuleLoaded, CBID_RESOURCE_MODULE_LOADED);
  SAME(ModuleUnloading, CBID_RESOURCE_MODULE_UNLOAD_STARTING);
  SAME(LaunchBegins, CBID_LAUNCH_BEGIN);
  SAME(NodeBegins, CBID_GRAPHS_NODE_LAUNCH_BEGIN);
  SAME(GlobalAccess, INSTRUCTION_GLOBAL_MEMORY_ACCESS);
  SAME(AsyncLoad, INSTRUCTION_MEMCPY_ASYNC);
  SAME(log::Load, MEMORY_DEVICE_FLAG_READ);
  SAME(log::Store, MEMORY_DEVICE_FLAG_WRITE);
}

} // namespace
} // namespace cudatidy::rt::sanitizer
