# ray up cluster.yaml --disable-usage-stats
#
# Replace each FILL_IN. docs/deploying.md says what the subnet, the group and the two profiles need.
cluster_name: ideameter
max_workers: 8
idle_timeout_minutes: 10
auth_mode: token

provider:
  type: aws
  region: FILL_IN_REGION
  use_internal_ips: true
  # A stopped node would keep its disk, and the students' words on it.
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  image: FILL_IN_REGISTRY/ideameter:FILL_IN_TAG
  container_name: ideameter
  disable_automatic_runtime_detection: true
  run_options:
    - --ulimit nofile=65536:65536
    - --cap-drop ALL
    - --security-opt no-new-privileges
  worker_run_options:
    - --gpus all

head_node_type: head
available_node_types:
  head:
    # It runs each job's driver, and no tasks.
    resources: {CPU: 0}
    node_config:
      InstanceType: m6i.xlarge
      # Ray's default is Ubuntu 18.04, whose NVIDIA driver is too old for CUDA 13.
      ImageId: &machine_image FILL_IN_AMI
      # Without one, Ray makes a role with full access to EC2 and S3.
      IamInstanceProfile: {Name: ideameter-head}
      NetworkInterfaces: &private_network
        - DeviceIndex: 0
          AssociatePublicIpAddress: false
          SubnetId: FILL_IN_SUBNET
          # A group that Ray makes opens SSH to the world, whatever rules are added to it.
          Groups: [FILL_IN_SECURITY_GROUP]
      # One hop is enough, since the container shares the host's network.
      MetadataOptions: &imds_v2 {HttpTokens: required, HttpPutResponseHopLimit: 1}
      BlockDeviceMappings: &encrypted_disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 200, VolumeType: gp3, Encrypted: true, DeleteOnTermination: true}
  gpu:
    # Commands size their pools from the nodes that are alive. Raise this before a large run.
    min_workers: 1
    max_workers: 8
    resources: {}
    node_config:
      # One L4 and 8 vCPUs. Several actors share a GPU, so keep at least 4 cores for each.
      InstanceType: g6.2xlarge
      ImageId: *machine_image
      IamInstanceProfile: {Name: ideameter-worker}
      NetworkInterfaces: *private_network
      MetadataOptions: *imds_v2
      BlockDeviceMappings: *encrypted_disk

initialization_commands:
  - aws ecr get-login-password --region FILL_IN_REGION | docker login --username AWS --password-stdin FILL_IN_REGISTRY

# The image has everything. Left out, these would install from the internet.
setup_commands: []
head_setup_commands: []
worker_setup_commands: []

# The launcher exports its own usage setting, and OMP_NUM_THREADS=1, which would hold every actor to one thread.
head_start_ray_commands:
  - ray stop
  - >-
    env -u OMP_NUM_THREADS RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=
    ray start --head --port=6379 --object-manager-port=8076 --num-cpus=0 --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - >-
    env -u OMP_NUM_THREADS RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=
    ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076 --disable-usage-stats
