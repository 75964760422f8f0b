"""The deployment files, read as data. Nothing here builds an image, starts Ray or calls a cloud."""

import copy
import gzip
import json
import re
import runpy
import shlex
import subprocess
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import jsonschema
import pytest
import yaml
from ray.autoscaler._private.util import prepare_config, validate_config
from ray.scripts.scripts import start
from ray.serve.schema import ServeDeploySchema

from ideameter.cli.main import build_parser

ROOT = Path(__file__).parents[2]
NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": ""}


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


LAUNCHER = yaml.safe_load(read("cluster.yaml"))
JOB = list(yaml.safe_load_all(read("jobs/rayjob.yaml")))
SERVICE = list(yaml.safe_load_all(read("serve/rayservice.yaml")))
DOCKERFILE = read("Dockerfile")

either_manifest = pytest.mark.parametrize("manifest", [JOB, SERVICE], ids=["job", "service"])


@pytest.fixture(scope="module")
def launched():
    """The file with Ray's AWS defaults merged in."""
    return prepare_config(copy.deepcopy(LAUNCHER))


def start_command(config, role):
    """The variables and options of a node's `ray start`, as Ray's own parser reads them."""
    before, after = config[f"{role}_start_ray_commands"][-1].split("ray start")
    variables = dict(word.split("=") for word in before.split() if "=" in word)
    return variables, start.make_context("start", shlex.split(after)).params


def test_the_launcher_file_fits_rays_schema(launched):
    jsonschema.validate(LAUNCHER, json.loads(files("ray.autoscaler").joinpath("ray-schema.json").read_text()))
    validate_config(launched)


def test_rays_defaults_add_no_command(launched):
    for key in launched:
        if key.endswith("_commands"):
            assert launched[key] == LAUNCHER[key]
    assert not launched["file_mounts"]


def test_the_head_runs_no_tasks_and_a_worker_is_always_there(launched):
    head, gpu = (launched["available_node_types"][name] for name in (launched["head_node_type"], "gpu"))
    assert head["resources"]["CPU"] == start_command(launched, "head")[1]["num_cpus"] == 0
    assert 1 <= gpu["min_workers"] < gpu["max_workers"] <= launched["max_workers"]


def test_machines_are_private_encrypted_and_hold_no_keys(launched):
    provider = launched["provider"]
    assert provider["use_internal_ips"] and not provider["cache_stopped_nodes"]
    assert not {"aws_credentials", "security_group"} & set(provider)
    for node in launched["available_node_types"].values():
        machine = node["node_config"]
        (interface,) = machine["NetworkInterfaces"]
        assert interface["AssociatePublicIpAddress"] is False
        # Ray replaces each of these, if absent, with something open or outdated.
        assert interface["Groups"] and machine["IamInstanceProfile"] and machine["ImageId"]
        assert machine["MetadataOptions"]["HttpTokens"] == "required"
        assert {disk["Ebs"]["Encrypted"] for disk in machine["BlockDeviceMappings"]} == {True}


def test_launched_ray_wants_a_token_and_tells_nobody(launched):
    assert launched["auth_mode"] == "token"
    assert start_command(launched, "head")[1]["dashboard_host"] == "127.0.0.1"
    for role in ("head", "worker"):
        variables, options = start_command(launched, role)
        assert variables == NO_STATISTICS and options["disable_usage_stats"]


def fields(*required, **properties):
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def kubernetes(name):
    return {"$ref": f"#/$defs/io.k8s.api.{name}"}


def resource(spec):
    return fields("spec", apiVersion={"const": "ray.io/v1"}, kind=TEXT, metadata=fields(name=TEXT), spec=spec)


# Not KubeRay's CRDs, but the few of their fields that we use, written out from its API reference.
# Look a new field up there before adding it.
TEXT, COUNT, SWITCH = {"type": "string"}, {"type": "integer", "minimum": 0}, {"type": "boolean"}
POD = kubernetes("core.v1.PodTemplateSpec")
NODE = {"template": POD, "rayStartParams": {"type": "object", "additionalProperties": TEXT}}
WORKERS = {"groupName": TEXT, "replicas": COUNT, "minReplicas": COUNT, "maxReplicas": COUNT, **NODE}
CLUSTER = fields(
    "headGroupSpec",
    rayVersion=TEXT,
    authOptions=fields(mode={"enum": ["disabled", "token"]}),
    enableInTreeAutoscaling=SWITCH,
    autoscalerOptions=fields(
        version={"enum": ["v1", "v2"]},
        idleTimeoutSeconds=COUNT,
        env={"type": "array", "items": kubernetes("core.v1.EnvVar")},
        securityContext=kubernetes("core.v1.SecurityContext"),
    ),
    headGroupSpec=fields("template", serviceType=TEXT, **NODE),
    workerGroupSpecs={"type": "array", "items": fields(*WORKERS, **WORKERS)},
)
SCHEMAS = {
    "RayJob": resource(
        fields(
            entrypoint=TEXT,
            backoffLimit=COUNT,
            shutdownAfterJobFinishes=SWITCH,
            submitterPodTemplate=POD,
            rayClusterSpec=CLUSTER,
        )
    ),
    "RayService": resource(
        fields(excludeHeadPodFromServeSvc=SWITCH, serveConfigV2=TEXT, rayClusterConfig=CLUSTER)
    ),
    "ServiceAccount": kubernetes("core.v1.ServiceAccount"),
    "NetworkPolicy": kubernetes("networking.v1.NetworkPolicy"),
}
# Kubernetes' own definitions. The file's "$comment" has their source and licence.
DEFINITIONS = json.loads(gzip.decompress(Path(__file__).with_name("kubernetes-1.33.json.gz").read_bytes()))


def validate(document):
    jsonschema.Draft202012Validator({**DEFINITIONS, **SCHEMAS[document["kind"]]}).validate(document)


def cluster_of(manifest):
    spec = manifest[0]["spec"]
    return spec.get("rayClusterSpec") or spec["rayClusterConfig"]


def pods_of(manifest):
    cluster, submitter = cluster_of(manifest), manifest[0]["spec"].get("submitterPodTemplate")
    pods = [group["template"] for group in (cluster["headGroupSpec"], *cluster["workerGroupSpecs"])]
    return [*pods, submitter] if submitter else pods


def containers_of(manifest):
    return [container for pod in pods_of(manifest) for container in pod["spec"]["containers"]]


def policies_of(manifest):
    return [document["spec"] for document in manifest if document["kind"] == "NetworkPolicy"]


@either_manifest
def test_manifests_fit_the_schemas(manifest):
    for document in manifest:
        validate(document)


@either_manifest
@pytest.mark.parametrize(
    "part", [cluster_of, lambda m: containers_of(m)[1]["securityContext"], lambda m: policies_of(m)[0]]
)
def test_the_schemas_refuse_an_unknown_field(manifest, part):
    changed = copy.deepcopy(manifest)
    part(changed)["misspelt"] = True
    with pytest.raises(jsonschema.ValidationError, match="misspelt"):
        test_manifests_fit_the_schemas(changed)


@either_manifest
def test_clusters_scale_want_a_token_and_stay_inside(manifest):
    cluster = cluster_of(manifest)
    assert cluster["rayVersion"] == version("ray")
    assert cluster["authOptions"] == {"mode": "token"} and cluster["enableInTreeAutoscaling"]
    assert cluster["headGroupSpec"]["rayStartParams"]["num-cpus"] == "0"
    for group in cluster["workerGroupSpecs"]:
        assert 1 <= group["minReplicas"] <= group["replicas"] < group["maxReplicas"]
    assert not re.search("LoadBalancer|NodePort|hostPort|hostNetwork|hostPath", json.dumps(manifest))


@either_manifest
def test_containers_are_unprivileged_and_tell_nobody(manifest):
    for pod in pods_of(manifest):
        user = pod["spec"]["securityContext"]
        assert user["runAsNonRoot"] and f"\nUSER {user['runAsUser']}:{user['runAsGroup']}\n" in DOCKERFILE
    for container in [*containers_of(manifest), cluster_of(manifest)["autoscalerOptions"]]:
        assert container["securityContext"]["allowPrivilegeEscalation"] is False
        assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
        assert {item["name"]: item["value"] for item in container["env"] if "value" in item} == NO_STATISTICS


@either_manifest
def test_kuberays_probes_are_left_in_force(manifest):
    for container in containers_of(manifest):
        assert not {"livenessProbe", "readinessProbe", "command"} & set(container)
    assert re.search(r"^ .* wget ", DOCKERFILE, re.MULTILINE)


@either_manifest
def test_only_the_operator_reaches_the_dashboard(manifest):
    policy = policies_of(manifest)[0]
    assert policy["policyTypes"] == ["Ingress", "Egress"]
    for pod in pods_of(manifest):
        assert pod["metadata"]["labels"] == policy["podSelector"]["matchLabels"]
    own, operator, *clients = [rule for spec in policies_of(manifest) for rule in spec.get("ingress", [])]
    assert own == {"from": [{"podSelector": policy["podSelector"]}]}
    (peer,) = operator["from"]
    assert peer["namespaceSelector"]["matchLabels"] and peer["podSelector"]["matchLabels"]
    for rule in clients:
        assert rule["ports"] == [{"port": 8000}]
        assert rule["from"] and all(peer["namespaceSelector"]["matchLabels"] for peer in rule["from"])


def test_the_job_is_a_valid_command_and_is_retried():
    spec = JOB[0]["spec"]
    assert spec["backoffLimit"] > 0 and spec["shutdownAfterJobFinishes"]
    _, script, *arguments = shlex.split(spec["entrypoint"])
    assert "\nCOPY jobs /app/jobs\n" in DOCKERFILE
    with (
        patch("sys.argv", [script, *arguments]),
        patch("ideameter.cli.main.main", build_parser().parse_args),
        pytest.raises(SystemExit) as stopped,
    ):
        runpy.run_path(str(ROOT / script.removeprefix("/app/")), run_name="__main__")
    assert str(stopped.value.code.output).startswith("s3://")


def test_the_service_deploys_the_serve_config():
    config = yaml.safe_load(SERVICE[0]["spec"]["serveConfigV2"])
    assert config == yaml.safe_load(read("serve/config.yaml"))
    # Serve lets unknown keys pass at this level.
    assert set(config) <= set(ServeDeploySchema.model_fields)
    parsed = ServeDeploySchema.model_validate(config)
    arguments = parsed.applications[0].args
    for container in containers_of(SERVICE):
        assert {"name": "serve", "containerPort": parsed.http_options.port} in container["ports"]
        (key,) = (item for item in container["env"] if item["name"] == "IDEAMETER_API_KEY")
        assert key["valueFrom"]["secretKeyRef"]
        (mount,) = container["volumeMounts"]
        for folder in [arguments["norms"], *arguments["models"]]:
            assert folder.startswith(mount["mountPath"] + "/")


def test_every_file_names_one_image():
    images = {container["image"] for container in containers_of(JOB) + containers_of(SERVICE)}
    assert images == {LAUNCHER["docker"]["image"]}


def enters_image(path):
    everything, *allowed = [line for line in read(".dockerignore").splitlines() if not line.startswith("#")]
    assert everything == "*" and all(line.startswith("!") for line in allowed)
    wildcards = {"**/": "(.*/)?", "*": "[^/]*", ".": r"\."}
    patterns = [re.sub(r"\*\*/|\*|\.", lambda found: wildcards[found[0]], line[1:]) for line in allowed]
    return bool(re.fullmatch(f"({'|'.join(patterns)})(/.*)?", path))


def test_the_image_gets_the_whole_package():
    listing = ["git", "ls-files", "src", "jobs/*.py"]
    tracked = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
    needed = [*tracked, "pyproject.toml", "constraints.txt", "README.md", "LICENSE"]
    assert [path for path in needed if not enters_image(path)] == []


@pytest.mark.parametrize("folder", ["", "run/", "jobs/", "src/ideameter/", "src/ideameter/example/"])
def test_students_files_never_enter_the_image(folder):
    names = ["answers.csv", "scores.xlsx", "scan.pdf", "norms/norms.json", "report.html", "0.parquet", ".env"]
    assert [name for name in names if enters_image(folder + name)] == []
