/* The mock's streams, events and graphs. */
#include "tests/mock/mock.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_STREAMS = 1024 };

struct call {
    struct call *next;
    void (*run)(const void *argument);
    void *argument;
};

/* A stream's calls that have not run yet, or all of a graph's. */
struct CUgraph_st {
    struct call *first, *last;
    _Atomic int holders; /* of a graph */
};

struct CUstream_st {
    int gpu;
    pthread_mutex_t lock;
    struct CUgraph_st pending, *captured;
    int64_t queued, done;
};

struct CUevent_st {
    cudaStream_t stream;
    int64_t calls; /* before it */
};

static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;
static cudaStream_t streams[MAX_STREAMS];

void *mock_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        mock_forbid("the host is out of memory");
    return memory;
}

/* The default streams run each call at once. */
static bool is_default(cudaStream_t stream)
{
    return stream == NULL || stream == cudaStreamPerThread; // NOLINT(performance-no-int-to-ptr)
}

int mock_gpu_of_stream(cudaStream_t stream)
{
    return is_default(stream) ? mock_current_gpu() : stream->gpu;
}

void mock_enqueue(cudaStream_t stream, void (*run)(const void *argument), void *argument)
{
    if (is_default(stream)) {
        run(argument);
        free(argument);
        return;
    }
    struct call *call = mock_allocate(sizeof *call);
    *call = (struct call){NULL, run, argument};
    pthread_mutex_lock(&stream->lock);
    struct CUgraph_st *list = stream->captured ? stream->captured : &stream->pending;
    *(list->first ? &list->last->next : &list->first) = call;
    list->last = call;
    stream->queued += !stream->captured;
    pthread_mutex_unlock(&stream->lock);
}

static void drop_first(struct CUgraph_st *list)
{
    struct call *call = list->first;
    list->first = call->next;
    free(call->argument);
    free(call);
}

/* Runs at most one call, and tells whether the first so many are done. */
static bool advance(cudaStream_t stream, int64_t calls)
{
    pthread_mutex_lock(&stream->lock);
    if (stream->done < calls && stream->pending.first) {
        stream->pending.first->run(stream->pending.first->argument);
        drop_first(&stream->pending);
        stream->done++;
    }
    const bool reached = stream->done >= calls || !stream->pending.first;
    pthread_mutex_unlock(&stream->lock);
    return reached;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return is_default(stream) || advance(stream, INT64_MAX) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    while (cudaStreamQuery(stream) != cudaSuccess)
        continue;
    return cudaSuccess;
}

void mock_finish_streams(int gpu)
{
    pthread_mutex_lock(&streams_lock);
    for (int i = 0; i < MAX_STREAMS; i++)
        if (streams[i] && streams[i]->gpu == gpu)
            cudaStreamSynchronize(streams[i]);
    pthread_mutex_unlock(&streams_lock);
}

cudaError_t cudaDeviceSynchronize(void)
{
    mock_finish_streams(mock_current_gpu());
    return cudaSuccess;
}

static void replace_stream(cudaStream_t old, cudaStream_t new)
{
    pthread_mutex_lock(&streams_lock);
    int at = 0;
    while (at < MAX_STREAMS && streams[at] != old)
        at++;
    if (at == MAX_STREAMS)
        mock_forbid("an unknown stream, or too many");
    streams[at] = new;
    pthread_mutex_unlock(&streams_lock);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    (void)flags;
    *pStream = mock_allocate(sizeof **pStream);
    **pStream = (struct CUstream_st){mock_current_gpu(), .lock = PTHREAD_MUTEX_INITIALIZER};
    replace_stream(NULL, *pStream);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    if (is_default(stream))
        return mock_return(cudaErrorInvalidResourceHandle);
    cudaStreamSynchronize(stream);
    replace_stream(stream, NULL);
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    (void)flags;
    mock_current_gpu();
    *event = mock_allocate(sizeof **event);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    *event = (struct CUevent_st){stream, 0};
    if (!is_default(stream)) {
        pthread_mutex_lock(&stream->lock);
        event->calls = stream->queued;
        pthread_mutex_unlock(&stream->lock);
    }
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return event->calls == 0 || advance(event->stream, event->calls) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    while (cudaEventQuery(event) != cudaSuccess)
        continue;
    return cudaSuccess;
}

static cudaGraph_t exchange_captured(cudaStream_t stream, cudaGraph_t graph)
{
    pthread_mutex_lock(&stream->lock);
    cudaGraph_t before = stream->captured;
    stream->captured = graph;
    pthread_mutex_unlock(&stream->lock);
    return before;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    (void)mode;
    cudaGraph_t graph = mock_allocate(sizeof *graph);
    graph->holders = 1;
    exchange_captured(stream, graph);
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    *pGraph = exchange_captured(stream, NULL);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    if (--graph->holders > 0)
        return cudaSuccess;
    while (graph->first)
        drop_first(graph);
    free(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags)
{
    (void)flags;
    graph->holders++;
    *pGraphExec = (cudaGraphExec_t)graph;
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    return cudaGraphDestroy((cudaGraph_t)graphExec);
}

static void run_graph(const void *argument)
{
    cudaGraph_t graph = *(const cudaGraph_t *)argument;
    for (const struct call *call = graph->first; call; call = call->next)
        call->run(call->argument);
    cudaGraphDestroy(graph);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    cudaGraph_t *graph = mock_allocate(sizeof(cudaGraph_t));
    *graph = (cudaGraph_t)graphExec;
    (*graph)->holders++;
    mock_counts.graph_launches++;
    mock_enqueue(stream, run_graph, graph);
    return cudaSuccess;
}
