// The provider's entry points. No exception may pass through them into C.
#include "instances.hpp"

#include <ck/version.h>

static std::vector<CkSolution> solutions;

void *tensor_address(const gfxtune_host *host, const char *tensor) {
    void *address = host->data(host, tensor);
    return address ? address : stand_in_pointer(host, 0);
}

// The description leaves out some of the configuration, so a hash of the whole type follows it.
static std::string name_of(const CkSolution &solution) {
    enum { LONGEST_DESCRIPTION = 150, HASH_DIGITS = 8 };
    std::string name;
    for (const char letter : solution.instance->GetTypeString() + " ")
        if (std::isalnum(static_cast<unsigned char>(letter)))
            name += letter;
        else if (!name.empty() && name.back() != '_')
            name += '_';
    name = name.substr(0, LONGEST_DESCRIPTION) +
           solution.instance->GetTypeIdHashCode().substr(0, HASH_DIGITS);
    return solution.split > 1 ? name + ".split" + std::to_string(solution.split) : name;
}

void offer_if_supported(const gfxtune_host *host, CkSolution solution) {
    const auto argument = solution.make_argument();
    const size_t workspace_bytes = solution.instance->GetWorkSpaceSize(argument.get());
    if (workspace_bytes) // some instances support no argument that lacks it
        solution.instance->SetWorkSpacePointer(argument.get(), stand_in_pointer(host, 1));
    if (!solution.instance->IsSupportedArgument(argument.get()))
        return;
    const std::string name = name_of(solution);
    const gfxtune_solution offered = {.name = name.c_str(),
                                      .id = static_cast<int64_t>(solutions.size()),
                                      .workspace_bytes = static_cast<int64_t>(workspace_bytes)};
    solutions.push_back(std::move(solution));
    host->offer(host, &offered);
}

static bool open_module(const gfxtune_host *host) {
    host->set_version(host, "%d.%d.%d", CK_VERSION_MAJOR, CK_VERSION_MINOR, CK_VERSION_PATCH);
    return true;
}

static bool list(const gfxtune_host *host) try {
    static const std::pair<const char *, bool (*)(const gfxtune_host *)> operations[] = {
        {"gemm", list_gemm},
        {"conv", list_conv},
        {"pool", list_pool},
        {"contraction", list_contraction}};
    solutions.clear();
    if (host->integer(host, "align", 0) < 16)
        return host->fail(host, "needs align >= 16");
    for (const auto &[op, list_op] : operations)
        if (field_is(host, "op", op) && list_op)
            return list_op(host);
    return host->fail(host, "the installed package has no instances of %s", host->text(host, "op"));
} catch (const std::exception &failure) {
    return host->fail(host, "%s", failure.what());
}

static bool run(const gfxtune_host *host, int64_t id, void *workspace,
                int64_t workspace_bytes) try {
    const CkSolution &solution = solutions[id];
    const StreamConfig stream{static_cast<hipStream_t>(host->stream)};
    const auto argument = solution.make_argument();
    if (workspace_bytes)
        solution.instance->SetWorkSpacePointer(argument.get(), workspace, stream);
    solution.invoker->Run(argument.get(), stream);
    return true;
} catch (const std::exception &failure) {
    return host->fail(host, "%s", failure.what());
}

const gfxtune_provider gfxtune_provider_module = {.abi = GFXTUNE_PROVIDER_ABI,
                                                  .ops = "gemm conv pool contraction",
                                                  .open = open_module,
                                                  .list = list,
                                                  .run = run};
