from ideameter.cli.main import main

raise SystemExit(main())
