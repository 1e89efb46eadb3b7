/* What cannot change the behaviour of a model, and so needs no reading: all that UML 2.5's metamodel and the
 * tools' profiles have besides what is translated, less what must stop an import. A feature stands alone, or
 * as `feature=value` where only that value, in lower case, is harmless. A `*` at either end of a word stands
 * for any text. */
#include "umlrt-import/xmi/reader.h"

struct row {
    const char *owners, *features;
};

#define BEHAVIOURS "*Behavior Activity StateMachine"
#define CLASSIFIERS                                                                                          \
    "Class Component DataType PrimitiveType Enumeration Interface Collaboration Signal " BEHAVIOURS

static const struct row uml_features[] = {
    /* Documentation, diagrams, and who may see or extend what. */
    {"*", "name visibility ownedComment eAnnotations Extension uuid label version nil qualifiedName "
          "nameExpression diagramId ownedDiagram isLeaf isFinalSpecialization elementImport packageImport "
          "*Dependency ownedTemplateSignature"},
    /* Defaults that some tools write on every element. */
    {"*",
     "isAbstract=false isActive=false isStatic=false isReadOnly=false isDerived=false isDerivedUnion=false"},
    /* Conditions say what ought to hold, and do not make it so. */
    {"*", "precondition postcondition localPrecondition localPostcondition bodyCondition stateInvariant"},
    {"*Constraint", "constrainedElement"},
    /* Relations that bring in no attribute and no code. */
    {CLASSIFIERS,
     "isAbstract isActive interfaceRealization realization substitution collaborationUse "
     "representation useCase ownedUseCase powertypeExtent *ndirectlyInstantiated required provided"},
    {"Generalization", "isSubstitutable generalizationSet"},
    {"Enumeration PrimitiveType DataType", "ownedOperation"},
    {"PrimitiveType DataType", "generalization"},
    /* Of a protocol, only the operations of its interfaces are messages. */
    {"Interface", "generalization redefinedInterface ownedAttribute protocol"},
    {"Collaboration", "collaborationRole ownedAttribute ownedConnector"},
    /* A multiplicity is an array of its upper bound. */
    {"Property Port Parameter Operation ConnectorEnd *Pin", "isOrdered isUnique lower lowerValue"},
    {"Property Port", "association aggregation isComposite isReadOnly isID isNavigable subsettedProperty "
                      "deployment deployedElement"},
    /* Ports and connectors are read wherever a signal passes them. */
    {"Port", "type upperValue upper isBehavior isService isConjugated protocol provided required"},
    {"Connector", "kind type end"},
    {"ConnectorEnd", "role partWithPort definingEnd upperValue upper"},
    /* One step runs at a time. */
    {"Operation Reception", "concurrency isQuery isAbstract raisedException ownedParameterSet type upper"},
    {"Reception", "signal ownedParameter"},
    {"Parameter", "operation direction=in kind=in effect isException isStream=false parameterSet"},
    {BEHAVIOURS, "isReentrant isSingleExecution isReadOnly ownedParameterSet partition language"},
    /* A method's parameters repeat those of its operation, and an effect's those of its trigger. */
    {BEHAVIOURS, "ownedParameter"},
    {"*Behavior Activity", "specification redefinedBehavior redefinedClassifier"},
    /* These follow from what a state holds. */
    {"State FinalState", "isSimple isComposite isOrthogonal isSubmachineState"},
    {"*Transition", "kind=external"},
    {"Literal* Opaque* InstanceValue Expression TimeExpression Duration", "type result language"},
    {"*Action *Node *Pin *Flow",
     "activity incoming outgoing inPartition inGroup isLocallyReentrant isSynchronous=true isReplaceAll "
     "weight isControl=false "
     "isControlType=false ordering upperBound isMulticast=false isMultireceive=false"},
    {"*Pin", "type upperValue upper"},
    /* A result that flows somewhere is refused there. */
    {"*Action", "result outputValue"},
    {"ReadStructuralFeatureAction", "object structuralFeature"},
    {"ValueSpecificationAction", "value"},
};

/* Each only points back to an element that holds this one, or points to it. */
static const char back_references[] =
    "owner namespace context redefinitionContext featuringClassifier container state stateMachine "
    "submachineState "
    "incoming outgoing class datatype interface enumeration classifier specific "
    "owningAssociation associationEnd opposite end package owningPackage owningTemplateParameter "
    "annotatedElement member feature attribute inheritedMember superClass";

/* These do nothing by being declared. What the behaviour uses of them is read from there. */
static const char declaring_features[] =
    "nestedClassifier packagedElement ownedMember ownedBehavior ownedRule "
    "ownedTrigger group ownedGroup";
static const char declared_types[] =
    "Class Component Interface *DataType Enumeration PrimitiveType Signal *Event Trigger Package Artifact "
    "Node "
    "Device ExecutionEnvironment Association* Dependency Usage *Realization Abstraction Substitution "
    "Information* "
    "Instance* GeneralizationSet Collaboration* UseCase Actor Interaction *Behavior Activity *StateMachine "
    "ActivityPartition Constraint Comment Diagram Note Text";

static const struct row stereotype_properties[] = {
    {"*", "base_* uuid __EAStereoName"},
    /* UML-RT */
    {"RTPort", "registration=automatic* registrationKind=automatic*"},
    {"RTMessageSet", "rtMsgKind=in"},
    {"RTStateMachine", "isPassive"},
    {"RTRedefinedElement RTRedefinableElement", "rootFragment"},
    /* How the C++ of Papyrus-RT and RTist is laid out. Generated operators work member by member, as ours do.
     */
    {"*Properties",
     "kind=class kind=struct classKind=class classKind=struct kind=member kind=mutablemember "
     "attributeKind=member operationKind=member initialization initializerKind "
     "generateAssignmentOperator generateCopyConstructor generateMove* generateDestructor "
     "*qualityOperator generateExtractionOperator generateInsertionOperator *Visibility "
     "inline *Inline *Explicit *Virtual virtual volatile mutable const constexpr noexcept override "
     "final KindIn* kindIn*"},
    /* What these declare is unknown, like all that a header declares which is not found. */
    {"*EnumerationProperties *InterfaceProperties *ProtocolProperties", "*Preface *Ending"},
    /* Descriptors serve to print data and to send it to other programs. */
    {"*Properties", "generateDescriptor generateTypeModifier typeDescriptor* version encodeFunctionBody "
                    "decodeFunctionBody"},
    /* Papyrus's C++ */
    {"Ptr", "declaration"},
    /* Prose, and the bookkeeping of SysML and MagicDraw. */
    {"*Requirement Rationale Problem Documentation DiagramInfo TODO_Owner HyperlinkOwner NumberOwner "
     "Block ValueType Allocated FlowPort CustomImageHolder",
     "*"},
    {"NestedConnectorEnd", "propertyPath"},
};

static const char real_time_stereotypes[] =
    "Capsule CapsulePart Protocol ProtocolContainer RTPort RTConnector RTMessageSet RTStateMachine RTRegion "
    "RTState "
    "RTPseudostate RTGuard RTTrigger Trigger InEvent OutEvent BaseProtocol SystemClass";

static const char stereotypes[] =
    /* The generators' sets of properties */
    "*Properties "
    /* Papyrus's C++ */
    "Const Inline Volatile Mutable Friend Include Visibility "
    /* UML's standard profile */
    "Auxiliary Focus Type ImplementationClass Entity Process Service Specification Realization Implement "
    "Subsystem "
    "BuildComponent Utility auxiliary focus type entity control boundary "
    /* SysML, and MagicDraw's additions to it */
    "*Block ValueType System Domain External ProxyPort FullPort FlowPort PartProperty ReferenceProperty "
    "SharedProperty ValueProperty ConstraintProperty ClassifierBehaviorProperty NestedConnectorEnd Allocated "
    "*Requirement Rationale Problem Documentation DiagramInfo TODO_Owner HyperlinkOwner NumberOwner "
    "CustomImageHolder";

static bool is_listed(const struct row *rows, size_t count, const char *owner, const char *feature,
                      const char *value)
{
    g_autofree char *lower = value != NULL && strlen(value) < 32 ? g_ascii_strdown(value, -1) : NULL;
    g_autofree char *setting = lower != NULL ? g_strjoin("=", feature, lower, NULL) : NULL;
    for (size_t i = 0; i < count; i++)
        if (xmi_is_among(owner, rows[i].owners) &&
            (xmi_is_among(feature, rows[i].features) ||
             (setting != NULL && xmi_is_among(setting, rows[i].features))))
            return true;
    return false;
}

/* StarUML writes a transition's event beside the trigger that names it. */
static bool repeats_trigger(const struct xmi_element *transition, const struct xmi_element *member)
{
    XMI_CHILDREN (trigger, transition)
        if (xmi_has_tag(trigger, "trigger") && g_strcmp0(trigger->id, member->id) == 0)
            return true;
    return false;
}

/* So it is no text, and no transition that the export has lost. `ids` is NULL for another file's element. */
static bool points_to_elements(const struct xmi_element *owner, const char *ids)
{
    g_auto(GStrv) words = g_strsplit(ids != NULL && strchr(ids, '#') == NULL ? ids : "", " ", 0);
    for (char **id = words; *id != NULL; id++)
        if (**id != '\0' && !g_hash_table_contains(owner->file->by_id, *id))
            return false;
    return true;
}

bool xmi_is_harmless(const struct xmi_element *owner, const char *feature, const char *value,
                     const struct xmi_element *child)
{
    if (child == NULL && xmi_is_blank(value))
        return true;
    if (is_listed(uml_features, G_N_ELEMENTS(uml_features), owner->type, feature, value))
        return true;
    if ((child == NULL || xmi_is_reference(child)) && xmi_is_among(feature, back_references))
        return points_to_elements(owner, child != NULL ? xmi_peek(child, "idref") : value);
    if (child == NULL || !xmi_is_among(feature, declaring_features))
        return false;
    if (xmi_is(owner, "Transition") && !xmi_is(child, "Constraint") && !xmi_is(child, "Comment"))
        return repeats_trigger(owner, child);
    return xmi_is_among(child->type, declared_types);
}

bool xmi_is_harmless_property(const struct xmi_element *application, const char *property, const char *value)
{
    return (value != NULL && xmi_is_blank(value)) ||
           is_listed(stereotype_properties, G_N_ELEMENTS(stereotype_properties), application->tag, property,
                     value);
}

bool xmi_is_harmless_stereotype(const struct xmi_element *application)
{
    /* Without a root fragment it would delete what its element redefines. */
    return xmi_is_among(application->tag, stereotypes) ||
           (xmi_is_of_real_time(application) && xmi_is_among(application->tag, real_time_stereotypes)) ||
           (xmi_is_among(application->tag, "RTRedefinedElement RTRedefinableElement") &&
            xmi_has(application, "rootFragment"));
}

bool xmi_is_harmless_extension(const struct xmi_element *element)
{
    if (xmi_is_among(element->type, "State FinalState Pseudostate Region Transition"))
        return element->is_read || xmi_is_reference(element);
    /* MagicDraw keeps some features of UML there, and lists the events that a machine uses. */
    return !xmi_has_tag(element->parent, "modelExtension") || xmi_has_tag(element, "event") ||
           (xmi_is_among(element->tag, "lowerValue upperValue") && xmi_value_is(element, "value", "1")) ||
           xmi_is_harmless(element->parent->parent->parent, element->tag, element->text, element);
}
