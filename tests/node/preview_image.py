"""The preview's operator as an image, made only when a test asks for it.

Nothing can be downloaded in the node's network. So this is the last release's image with the
preview's source first on Python's path, as tests/upgrade runs the preview on later dependencies.
"""

import os
import subprocess

TAG = "preview"

_SCRIPT = f"""
ctr --address="$CONTAINERD" --namespace=k8s.io images export released.tar localhost/stoker:released
buildah() {{
  command buildah --root="$PWD/store" --runroot="$PWD/run" --storage-driver=overlay "$@"
}}
container=$(buildah from --quiet docker-archive:released.tar)
for layer in core adapters app; do
  buildah add --quiet --chmod=755 "$container" "$SOURCE/$layer" "/opt/preview/stoker/$layer"
done
buildah config --env PYTHONPATH=/opt/preview "$container"
buildah config --entrypoint '["python", "-m", "stoker.app"]' "$container"
buildah commit --quiet "$container" docker-archive:preview.tar:localhost/stoker:{TAG}
"""


def load(node, source, scratch):
    """Give the node `localhost/stoker:preview`, from the preview's unpacked source."""
    socket = node.containerd_socket
    env = os.environ | {"CONTAINERD": socket, "SOURCE": str(source), "TMPDIR": str(scratch)}
    # The namespace takes buildah's mounts with it.
    command = ["unshare", "--mount", "bash", "-euc", _SCRIPT]
    subprocess.run(command, env=env, cwd=scratch, check=True)
    node.load(scratch / "preview.tar")
