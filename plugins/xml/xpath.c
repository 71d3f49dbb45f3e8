/* xpath(blob, expression): picks a value out of an XML message. It never opens a file or URL. */
#include <glib.h>
#include <libxml/parser.h>
#include <libxml/xpathInternals.h>
#include <vigil/plugin.h>

enum {
    MAX_DOCUMENT_MIB = 64,
    MAX_XPATH_STEPS = 100000000,
};

/* Kept with the blob, so that several calls on one message parse it once. */
typedef struct {
    xmlDoc *tree;
    GHashTable *prefixes; /* -> URI; both borrowed from the tree */
} Document;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathContext, xmlXPathFreeContext)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathObject, xmlXPathFreeObject)

static void free_document(void *data) {
    Document *document = data;
    g_hash_table_unref(document->prefixes);
    xmlFreeDoc(document->tree);
    g_free(document);
}

/* Cameras put everything in a default namespace, where `//plate` would find nothing, so that one is
 * dropped. Prefixes mean what the message first says they do. The parser limits the depth. */
static void simplify_namespaces(xmlNode *node, GHashTable *prefixes) {
    for (; node; node = xmlNextElementSibling(node)) {
        for (const xmlNs *ns = node->nsDef; ns; ns = ns->next) {
            if (ns->prefix && !g_hash_table_contains(prefixes, ns->prefix))
                g_hash_table_insert(prefixes, (void *)ns->prefix, (void *)ns->href);
        }
        if (node->ns && !node->ns->prefix)
            node->ns = nullptr;
        simplify_namespaces(xmlFirstElementChild(node), prefixes);
    }
}

static VigilError *parse(VigilBlob *blob, Document **document) {
    if (vigil_blob_length(blob) > (uint64_t)MAX_DOCUMENT_MIB << 20)
        return vigil_error_new("the XML is larger than %d MiB", MAX_DOCUMENT_MIB);
    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(blob, &bytes));
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    g_autoptr(xmlDoc) tree =
        xmlCtxtReadMemory(parser, (const char *)bytes, (int)vigil_blob_length(blob), nullptr,
                          nullptr, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!tree) {
        const xmlError *failure = xmlCtxtGetLastError(parser);
        g_autofree char *cause = g_strdup(failure ? failure->message : "it is empty");
        return vigil_error_new("not XML: line %d: %s", failure ? failure->line : 1,
                               g_strchomp(cause));
    }
    if (tree->intSubset && tree->intSubset->entities)
        return vigil_error_new("the XML declares entities, which are not expanded");
    *document = g_new(Document, 1);
    (*document)->prefixes = g_hash_table_new(g_str_hash, g_str_equal);
    simplify_namespaces(xmlDocGetRootElement(tree), (*document)->prefixes);
    xmlXPathOrderDocElems(tree);
    (*document)->tree = g_steal_pointer(&tree);
    return nullptr;
}

static void give(VigilResult *result, xmlXPathObject *found) {
    if (found->type == XPATH_NODESET && xmlXPathNodeSetIsEmpty(found->nodesetval))
        return;
    if (found->type == XPATH_NUMBER && xmlXPathIsNaN(found->floatval))
        return; /* arithmetic on a node that is not there */
    /* SQL would take the text "true" as false. */
    xmlChar *text = found->type == XPATH_BOOLEAN ? xmlXPathCastNumberToString(found->boolval)
                                                 : xmlXPathCastToString(found);
    vigil_result_set(result, (VigilValue){VIGIL_TYPE_TEXT, .text = g_strstrip((char *)text)});
    xmlFree(text);
}

static void register_prefix(void *prefix, void *uri, void *context) {
    xmlXPathRegisterNs(context, prefix, uri);
}

static VigilError *evaluate(const Document *document, const char *expression, VigilResult *result) {
    g_autoptr(xmlXPathContext) context = xmlXPathNewContext(document->tree);
    context->node = (xmlNode *)document->tree;
    context->opLimit = MAX_XPATH_STEPS;
    g_hash_table_foreach(document->prefixes, register_prefix, context);
    g_autoptr(xmlXPathObject) found = xmlXPathEval((const xmlChar *)expression, context);
    int cause = context->lastError.code - XML_XPATH_EXPRESSION_OK;
    if (found)
        give(result, found);
    else if (cause == XPATH_OP_LIMIT_EXCEEDED)
        return vigil_error_new("'%s' takes more than %d steps", expression, MAX_XPATH_STEPS);
    else if (cause != XPATH_UNDEF_PREFIX_ERROR) /* a message of another kind just has no match */
        return vigil_error_new("'%s' is not an XPath 1.0 expression", expression);
    return nullptr;
}

static void stay_quiet(void *data, const char *format, ...) {}

static VigilError *xpath(const VigilValue *arguments, VigilResult *result) {
    static gsize ready; /* its address is also the key of the attachment */
    if (g_once_init_enter(&ready)) {
        xmlInitParser();
        g_once_init_leave(&ready, 1);
    }
    xmlSetGenericErrorFunc(nullptr, stay_quiet); /* for this thread */
    VigilBlob *blob = arguments[0].blob;
    Document *document = vigil_blob_attached(blob, &ready);
    if (!document) {
        VIGIL_TRY(parse(blob, &document));
        document = vigil_blob_attach(blob, &ready, document, free_document);
    }
    return evaluate(document, arguments[1].text, result);
}

static const VigilFunction function = {
    .name = "xpath",
    .summary = "As text, the first node that an XPath 1.0 expression finds or the value that it "
               "computes, with 1 and 0 for true and false; null if there is none",
    .arguments = {{"xml", VIGIL_TYPE_BLOB}, {"expression", VIGIL_TYPE_TEXT}},
    .result = VIGIL_TYPE_TEXT,
    .call = xpath,
};

const VigilPlugin vigil_plugin = {
    .abi = VIGIL_ABI,
    .name = "xml",
    .functions = (const VigilFunction *const[]){&function, nullptr},
};
