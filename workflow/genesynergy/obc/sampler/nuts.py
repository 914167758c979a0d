"""The model in NumPyro, sampled by NUTS: slow, and independent of the Gibbs sampler that it checks."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS, init_to_value

from genesynergy.obc.model.algebra import Array, symmetric_row
from genesynergy.obc.sampler.gibbs import ClassData, Draws
from genesynergy.obc.sampler.noise import DRAWS

WARM_UP = 300
THINNING = 2


def model(counts: Array, depths: Array, eta: Array, nu: Array, kappa: Array, scale: Array) -> None:
    """One class of one set: `counts` and `depths` are samples × genes."""
    mu = numpyro.sample("mu", dist.Normal(eta, nu).to_event(1))
    factor = numpyro.sample("factor", dist.WishartCholesky(kappa, rate_matrix=scale))
    covariance = jnp.linalg.inv(factor @ factor.T)
    root = numpyro.deterministic("root", jnp.linalg.cholesky(covariance))
    # NUTS moves λ in units of its conditional spread, around a centre that follows the counts where there are many and
    # μ where there are few. That spares it a funnel at either end.
    precision = counts + 1 / jnp.diag(covariance)
    centre = mu + counts * (jnp.log((counts + 0.5) / depths) - mu) / precision
    offset = numpyro.sample("offset", dist.ImproperUniform(dist.constraints.real, (), counts.shape))
    lam = centre + offset / jnp.sqrt(precision)
    numpyro.factor("jacobian", -0.5 * jnp.log(precision).sum())
    numpyro.factor("lam", dist.MultivariateNormal(mu, scale_tril=root).log_prob(lam).sum())
    numpyro.sample("counts", dist.Poisson(depths * jnp.exp(lam)).to_event(2), obs=counts)


def sample(seed: int, chains: int, runs: int, y: int, data: ClassData, length: int) -> list[Draws]:
    """Each chain's runs in turn, for a batch of one set."""
    size, prior = len(data.counts), data.prior
    scale = [symmetric_row(prior.scale, i) for i in range(size)]
    counts, *rest = (np.array(part, float)[..., 0] for part in (data.counts, prior.eta, prior.nu, prior.kappa, scale))
    with jax.enable_x64(True):
        keys = jax.random.split(jax.random.fold_in(jax.random.key(seed), y), chains)
        arguments = counts.T[: data.n_samples], np.array(data.depths, float)[..., 0].T[: data.n_samples], *rest
        samples = [_chain(key, arguments, runs * length * DRAWS, length) for key in keys]
    mu, root = (np.concatenate([chain[name] for chain in samples], dtype=np.float32) for name in ("mu", "root"))
    root = root[:, *np.tril_indices(size)]
    return [
        Draws(*run) for run in zip(*(np.split(part[..., None], len(mu) // DRAWS) for part in (mu, root)), strict=True)
    ]


@partial(jax.jit, static_argnames=("draws", "length"))
def _chain(key: Array, arguments: tuple[Array, ...], draws: int, length: int) -> dict[str, Array]:
    counts, depths = arguments[:2]
    start = {"mu": jnp.log((counts + 0.5) / depths).mean(axis=0), "offset": jnp.zeros_like(counts)}
    kernel = NUTS(model, init_strategy=init_to_value(values=start))
    mcmc = MCMC(
        kernel, num_warmup=WARM_UP * length, num_samples=draws * THINNING, thinning=THINNING, progress_bar=False
    )
    mcmc.run(key, *arguments)
    return mcmc.get_samples()
